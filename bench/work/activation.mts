import { openWorkbench } from "../../test/editor/workbench.mts";
import { median } from "../timing.mts";

export const title = "Activation, as VS Code counts it";

const RUNS = 5;

/** It measures kimi-lens.vsix, so run `npm run package` first. */
export async function* measure() {
  const bench = await openWorkbench({});
  const row = bench.page.locator(".runtime-extensions-editor .monaco-list-row", { hasText: "Kimi Lens" });
  bench.write("notes.txt", "Nothing about a model.\n");
  const times = [];
  while (times.length < RUNS) {
    await bench.open("notes.txt");
    await bench.command("Developer: Show Running Extensions");
    times.push(Number(/\d+/.exec(await row.locator(".activation-time").innerText())[0]));
    await bench.command("View: Close All Editors");
    await bench.reload();
  }
  await bench.close();
  yield { input: "Opening a text file in a new window", ours: median(times), note: `each run: ${times.join(", ")} ms` };
}
