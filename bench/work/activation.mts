import fs from "node:fs";
import path from "node:path";
import { openWorkbench } from "../../test/editor/workbench.mts";
import { eventually } from "../../test/support/eventually.ts";
import { median } from "../timing.mts";

export const title = "Activation, in a window with nothing about Kimi";

const RUNS = 7;

/** VS Code's own figure includes the wait for every extension that starts beside ours, so this one times ours alone. */
const timedEntry = (log) => `
  const began = performance.now();
  const extension = require("./timed.js");
  const loading = performance.now() - began;
  exports.activate = (context) => {
    const called = performance.now();
    extension.activate(context);
    require("node:fs").appendFileSync(${JSON.stringify(log)}, loading + performance.now() - called + " ");
  };`;

export async function* measure({ folder }) {
  const bench = await openWorkbench({});
  const extensions = path.join(bench.profile, "extensions");
  const dist = path.join(
    extensions,
    fs.readdirSync(extensions).find((name) => name.startsWith("kimi-lens")),
    "dist",
  );
  const log = path.join(folder, "activation.log");
  bench.write("notes.txt", "Nothing about a model.\n");
  await bench.open("notes.txt");
  fs.renameSync(path.join(dist, "extension.js"), path.join(dist, "timed.js"));
  fs.writeFileSync(path.join(dist, "extension.js"), timedEntry(log));
  const times = [];
  const counted = [];
  while (times.length < RUNS) {
    fs.rmSync(log, { force: true });
    await bench.reload();
    await bench.open("notes.txt");
    times.push(await eventually(() => parseFloat(fs.readFileSync(log, "utf8")), 40));
    await bench.command("Developer: Show Running Extensions");
    const row = bench.page.locator(".runtime-extensions-editor .monaco-list-row", { hasText: "Kimi Lens" });
    counted.push(Number(/\d+/.exec(await row.locator(".activation-time").innerText())[0]));
    await bench.command("View: Close All Editors");
  }
  await bench.close();
  const note = `${Math.round(Math.min(...times))} ms at best; VS Code counts ${median(counted)} ms`;
  yield { input: "Loading and `activate`, while the window starts", ours: median(times), note };
}
