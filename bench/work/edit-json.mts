import assert from "node:assert/strict";
import path from "node:path";
import { request } from "../inputs/requests.mts";
import { lineTypist, typist } from "../inputs/typists.mts";
import { CLI, connect, peerScript } from "../processes.mts";
import { count, inTurn, megabytes, time } from "../timing.mts";

export const title = "Edit to diagnostics, a request";
export const peer = "vscode-json-languageservice, over stdio";

const nearTheEnd = (turn, turns) => turn === turns - 2;
const typesKeys = (text) => lineTypist(text, /^ +"role": "user"/, '"name": "somebody",');

const SHAPES = [
  { label: "clean", isOrphan: () => false },
  { label: "1 finding, near the end", isOrphan: nearTheEnd },
  { label: "1 finding and a comment", isOrphan: nearTheEnd, opening: "// A captured request.\n" },
  { label: "1 finding, typing new keys", isOrphan: nearTheEnd, typistFor: typesKeys },
  { label: "a finding in each tenth turn", isOrphan: (turn) => turn % 10 === 0 },
  { label: "a finding in each turn, on one line", indent: 0, isOrphan: () => true },
];

export async function* measure({ scales, folder }) {
  for (const { label, isOrphan, indent = 2, opening = "", typistFor = typist } of SHAPES) {
    for (const messages of scales.map((scale) => 5000 * scale)) {
      const body = request(messages, { isOrphan: (turn) => isOrphan(turn, messages / 4) });
      const text = opening + JSON.stringify(body, null, indent);
      const servers = [await connect(CLI, ["lsp", "--stdio"]), await connect(peerScript("json-server.mjs"), [])];
      const [ours, theirs] = await Promise.all(
        servers.map(async (server, position) => {
          const document = await server.open(path.join(folder, "request.json"), opening ? "jsonc" : "json", text);
          const type = typistFor(text);
          return async () => {
            const { change, isHalfTyped } = type();
            const diagnostics = await document.edit(change);
            // A key may be typed twice into one message, which the peer reports.
            if (isHalfTyped || (position > 0 && typistFor === typesKeys)) return;
            assert.equal(diagnostics.length > 0, position === 0 && label !== "clean");
          };
        }),
      );
      const times = await inTurn(
        { ours, theirs },
        messages > 5000 ? { runs: 15, warmUps: 5 } : { runs: 101, warmUps: 20 },
      );
      for (const server of servers) server.stop();
      const input = `${count(messages)} messages (${megabytes(Buffer.byteLength(text))}), ${label}`;
      yield { input, ...times, note: `one in ten over ${time(times.slow.ours)}` };
    }
  }
}
