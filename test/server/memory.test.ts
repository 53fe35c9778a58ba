import assert from "node:assert/strict";
import { once } from "node:events";
import { ASKS, RESULT, USER } from "../support/messages";
import { useEditor } from "./client";

/** Set MEMORY_ROUNDS to go on for longer than the quick default. */
const ROUNDS = Number(process.env.MEMORY_ROUNDS ?? 4);
const [EDITS, FILES] = [100, 20];
/** On a notification of ours, it prints what is left after a collection, WebAssembly's memory included. */
const PROBE = `process.stdin.on("newListener", function listen(event) {
  if (event !== "data") return;
  process.stdin.off("newListener", listen).on("data", (data) => {
    if (!data.includes("$/measure")) return;
    gc(); gc();
    const { heapUsed, external } = process.memoryUsage();
    require("fs").writeSync(2, String(heapUsed + external));
  });
});`;

describe("the language server's memory", () => {
  const editor = useEditor();

  it("does not grow with edits, or with files that were opened and closed", async function () {
    this.timeout(ROUNDS * 20_000);
    editor.scratch.write("probe.cjs", PROBE);
    const child = await editor.start({ editorCommands: true }, { NODE_OPTIONS: "--expose-gc --require ./probe.cjs" });
    const text = (seed) =>
      `const messages = [${USER}, ${`${ASKS}, ${RESULT},\n`.repeat(10)} ${USER}, ${RESULT}];\n// ${`${seed} `.repeat(10_000)}`;
    const check = (name) => editor.request("kimiLens/summary", { uri: editor.uri(name) });
    await editor.open("agent.ts", text(0));
    let serial = 0;
    async function bytesAfter(rounds) {
      for (let round = 0; round < rounds; round++) {
        for (let edit = 0; edit < EDITS; edit++) {
          await editor.change("agent.ts", edit % 2 ? "a" : "b", {
            start: { line: 11, character: 3 },
            end: { line: 11, character: 4 },
          });
          await check("agent.ts");
        }
        for (let file = 0; file < FILES; file++) {
          const name = `${serial++}.ts`;
          await editor.open(name, text(serial));
          assert.ok((await check(name)).worst);
          await editor.close(name);
        }
        editor.published.length = 0;
      }
      await check("agent.ts");
      const [[printed]] = await Promise.all([once(child.stderr, "data"), editor.notify("$/measure", {})]);
      return Number(printed);
    }
    const warm = await bytesAfter(2);
    const growth = (await bytesAfter(ROUNDS)) - warm;
    if (process.env.MEMORY_ROUNDS) console.log(`${warm} bytes when warm, and ${growth} more at the end`);
    // Keeping each file's text would add 3 MB in four rounds, and each version's 8 MB.
    assert.ok(growth < 2e6, `It grew by ${growth} bytes.`);
  });
});
