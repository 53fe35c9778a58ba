import assert from "node:assert/strict";
import path from "node:path";
import { sourceFile } from "../inputs/code.mts";
import { request } from "../inputs/requests.mts";
import { typist } from "../inputs/typists.mts";
import { CLI, connect } from "../processes.mts";
import { count, inTurn } from "../timing.mts";

export const title = "What an editor asks after an edit";

const FILES = [
  {
    name: "agent.ts",
    language: "typescript",
    label: (scale) => `${count(4000 * scale)} lines of TypeScript`,
    write: (scale) => sourceFile("typescript", 4000 * scale),
    completes: /kimi-k3/,
  },
  {
    name: "request.json",
    language: "json",
    label: (scale) => `${count(5000 * scale)} messages`,
    write: (scale) => JSON.stringify(request(5000 * scale, { isOrphan: (turn) => turn === 100 }), null, 2),
    completes: /(?<="tool_call_id": ")/,
  },
];

export async function* measure({ scales, folder }) {
  for (const { name, language, label, write, completes } of FILES) {
    for (const scale of scales) {
      const text = write(scale);
      const server = await connect(CLI, ["lsp", "--stdio"], { editorCommands: true });
      const document = await server.open(path.join(folder, name), language, text);
      const [{ range }] = document.diagnostics;
      const lines = text.split("\n");
      const inside = (pattern) => {
        const line = lines.findIndex((each) => pattern.test(each));
        return { position: { line, character: lines[line].search(pattern) } };
      };
      const questions = {
        lenses: ["codeLens", {}],
        "quick fixes": ["codeAction", { range, context: { diagnostics: [] } }],
        "hover on a model": ["hover", inside(/kimi-k3/)],
        completion: ["completion", inside(completes)],
      };
      const type = typist(text);
      for (const [question, [method, params]] of Object.entries(questions)) {
        async function ours() {
          await document.edit(type().change);
          const start = performance.now();
          const answer = await document.ask(method, params);
          const milliseconds = performance.now() - start;
          assert.ok(answer && answer.length !== 0, `No ${question}.`);
          return { milliseconds };
        }
        const times = await inTurn({ ours }, scale > 1 ? { runs: 5 } : { runs: 21, warmUps: 10 });
        yield { input: `${label(scale)}: ${question}`, ...times };
      }
      server.stop();
    }
  }
}
