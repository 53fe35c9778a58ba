/** Runs inside the extension host. The editor calls `run`. */
import fs from "node:fs";
import Mocha from "mocha";

export async function run() {
  const mocha = new Mocha({ timeout: 60_000, slow: 5000, color: false });
  // The tests are bundled into this file, so mocha's globals are set up by hand before they load.
  mocha.suite.emit("pre-require", globalThis, __filename, mocha);
  await import("./extension.test");
  const stats = await new Promise((resolve) => {
    const runner = mocha.run(() => resolve(runner.stats));
  });
  fs.writeFileSync(process.env.KIMI_LENS_TEST_COUNTS, JSON.stringify(stats));
}
