import assert from "node:assert/strict";
import path from "node:path";
import { typist } from "../inputs/random.mts";
import { request } from "../inputs/requests.mts";
import { CLI, connect, peerScript } from "../processes.mts";
import { count, inTurn, megabytes } from "../timing.mts";

export const title = "Edit to diagnostics, a request";
export const peer = "vscode-json-languageservice, over stdio";

const SHAPES = [
  { label: "clean", indent: 2, isOrphan: () => false },
  { label: "1 finding, near the end", indent: 2, isOrphan: (turn, turns) => turn === turns - 2 },
  { label: "a finding in each tenth turn", indent: 2, isOrphan: (turn) => turn % 10 === 0 },
  { label: "a finding in each turn, on one line", indent: 0, isOrphan: () => true },
];

export async function* measure({ scales, folder }) {
  for (const { label, indent, isOrphan } of SHAPES) {
    for (const messages of scales.map((scale) => 5000 * scale)) {
      const text = JSON.stringify(
        request(messages, { isOrphan: (turn) => isOrphan(turn, messages / 4) }),
        null,
        indent,
      ).replace('"content":"', '"content": "');
      const servers = [await connect(CLI, ["lsp", "--stdio"]), await connect(peerScript("json-server.mjs"), [])];
      const [ours, theirs] = await Promise.all(
        servers.map(async (server, position) => {
          const document = await server.open(path.join(folder, "request.json"), "json", text);
          const type = typist(text);
          return async () =>
            assert.equal((await document.edit(type().change)).length > 0, position === 0 && label !== "clean");
        }),
      );
      const times = await inTurn(
        { ours, theirs },
        messages > 5000 ? { runs: 7, warmUps: 3 } : { runs: 41, warmUps: 20 },
      );
      for (const server of servers) server.stop();
      yield { input: `${count(messages)} messages (${megabytes(Buffer.byteLength(text))}), ${label}`, ...times };
    }
  }
}
