import fs from "node:fs";
import path from "node:path";
import { request } from "../inputs/requests.mts";
import { CLI, runToEnd } from "../processes.mts";
import { count, inTurn, megabytes } from "../timing.mts";

export const title = "`check --fix --unsafe-fixes` on one request";

export async function* measure({ scales, folder }) {
  for (const indent of [2, 0]) {
    for (const orphans of scales.map((scale) => 1000 * scale)) {
      const text = JSON.stringify(request(3 * orphans, { isOrphan: () => true }), null, indent);
      let peakBytes;
      const ours = async () => {
        fs.writeFileSync(path.join(folder, "request.json"), text);
        ({ peakBytes } = await runToEnd(CLI, ["check", "--fix", "--unsafe-fixes", "request.json"], { cwd: folder }));
      };
      const times = await inTurn({ ours }, { runs: 3, warmUps: 0 });
      yield {
        input: `${count(orphans)} orphans${indent ? "" : ", on one line"}`,
        ...times,
        note: megabytes(peakBytes),
      };
    }
  }
}
