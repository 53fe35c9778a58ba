import fs from "node:fs";
import path from "node:path";
import { seededRandom } from "../inputs/random.mts";
import { request } from "../inputs/requests.mts";
import { CLI, peerScript, runToEnd } from "../processes.mts";
import { inTurn, megabytes } from "../timing.mts";

export const title = "`check` on a batch file";
export const peer = "`JSON.parse` of each line";

const SHAPES = [
  { label: "clean", body: (random) => request(8, { random }) },
  {
    label: "a finding on each line",
    hasFindings: true,
    body: (random) => request(7, { random, isOrphan: (turn) => turn === 1 }),
  },
  {
    label: "clean, one short message a line",
    body: ({ sentence }) => ({ model: "kimi-k3", messages: [{ role: "user", content: sentence(30) }] }),
  },
];

export async function* measure({ scales, folder }) {
  const file = path.join(folder, "batch.jsonl");
  for (const { label, body, hasFindings } of SHAPES) {
    for (const bytes of scales.map((scale) => 100e6 * scale)) {
      const random = seededRandom();
      const output = fs.openSync(file, "w");
      for (let written = 0, number = 0; written < bytes; number++) {
        const line = {
          custom_id: `request-${number}`,
          method: "POST",
          url: "/v1/chat/completions",
          body: body(random),
        };
        written += fs.writeSync(output, `${JSON.stringify(line)}\n`);
      }
      fs.closeSync(output);
      let peakBytes;
      const ours = async () =>
        ({ peakBytes } = await runToEnd(CLI, ["check", file], { cwd: folder, exitCode: hasFindings ? 1 : 0 }));
      const theirs = () => runToEnd(peerScript("parse-lines.mjs"), [file], { cwd: folder });
      const times = await inTurn({ ours, theirs }, { runs: bytes > 100e6 ? 1 : 3, warmUps: 0 });
      yield {
        input: `${megabytes(bytes)}, ${label}`,
        ...times,
        note: `${(times.ours / times.theirs).toFixed(1)} times the floor, in ${megabytes(peakBytes)}`,
      };
    }
  }
  fs.rmSync(file);
}
