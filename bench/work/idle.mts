import path from "node:path";
import { sourceFile } from "../inputs/code.mts";
import { typist } from "../inputs/typists.mts";
import { CLI, connect } from "../processes.mts";
import { count, inTurn, megabytes } from "../timing.mts";

export const title = "The server over a long day";

export async function* measure({ folder }) {
  const server = await connect(CLI, ["lsp", "--stdio"]);
  const texts = { typescript: sourceFile("typescript", 400), python: sourceFile("python", 400) };
  const document = await server.open(path.join(folder, "agent.ts"), "typescript", texts.typescript);
  const type = typist(texts.typescript);
  let opened = 0;
  const work = {
    edits: [10_000, () => document.edit(type().change)],
    "files opened and closed": [
      1000,
      async () => {
        const [language, extension] = opened++ % 2 ? ["python", "py"] : ["typescript", "ts"];
        await (await server.open(path.join(folder, `agent${opened}.${extension}`), language, texts[language])).close();
      },
    ],
  };
  for (const [label, [times, ours]] of Object.entries(work)) {
    await inTurn({ ours }, { runs: times / 10 });
    const before = await server.memory();
    const medians = await inTurn({ ours }, { runs: times });
    const after = await server.memory();
    const change = (key) => `${megabytes(before[key])} to ${megabytes(after[key])}`;
    yield {
      input: `Each of ${count(times)} ${label}`,
      ...medians,
      note: `heap ${change("heapUsed")}; process ${change("rss")}`,
    };
  }
  server.stop();
}
