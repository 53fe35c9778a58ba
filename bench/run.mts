/** Usage: npm run bench [-- WORK… --sizes small,usual]. The method is in docs/performance.md. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { time } from "./timing.mts";

const WORK = [
  "edit-code",
  "edit-json",
  "assist",
  "check-file",
  "check-repository",
  "check-batch",
  "fix",
  "stream",
  "proxy",
  "panel",
  "activation",
  "idle",
];
const SCALES = { small: 0.1, usual: 1, large: 10 };

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { sizes: { type: "string", default: Object.keys(SCALES).join() } },
});
const sizes = values.sizes.split(",");
const unknown = [...positionals.filter((name) => !WORK.includes(name)), ...sizes.filter((size) => !(size in SCALES))];
if (unknown.length > 0) {
  console.error(
    `Not known: ${unknown.join(", ")}. Work: ${WORK.join(", ")}. Sizes: ${Object.keys(SCALES).join(", ")}.`,
  );
  process.exit(2);
}

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "kimi-lens-bench-")));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

console.log(`${os.availableParallelism()} × ${os.cpus()[0].model}, Node ${process.version}. Times are medians.`);
for (const name of positionals.length > 0 ? positionals : WORK) {
  const { title, peer, measure } = await import(`./work/${name}.mts`);
  console.log(`\n### ${title}\n`);
  console.log(
    peer
      ? `| Input | Kimi Lens | ${peer} | Peer ÷ ours | |\n|---|---|---|---|---|`
      : "| Input | Kimi Lens | |\n|---|---|---|",
  );
  for await (const { input, ours, theirs, note = "" } of measure({
    scales: sizes.map((size) => SCALES[size]),
    folder,
  })) {
    const beside = peer ? [time(theirs), (theirs / ours).toFixed(theirs > 3 * ours ? 1 : 2)] : [];
    console.log(`| ${[input, time(ours), ...beside, note].join(" | ")} |`);
  }
}
