/** Runs inside the extension host. The editor calls `run`. */
import fs from "node:fs";
import Mocha from "mocha";

export function hostSuite(importTests) {
  async function load() {
    const mocha = new Mocha({ timeout: 60_000, slow: 5000, color: false, grep: process.env.KIMI_LENS_TEST_GREP });
    // The tests are bundled into this file, so mocha's globals are set up by hand before they load.
    mocha.suite.emit("pre-require", globalThis, __filename, mocha);
    await importTests();
    return mocha;
  }
  return {
    async count() {
      const { suite, options } = await load();
      return new Mocha.Runner(suite).grep(options.grep).total;
    },
    async run() {
      const mocha = await load();
      const stats = await new Promise((resolve) => {
        const runner = mocha.run(() => resolve(runner.stats));
      });
      fs.writeFileSync(process.env.KIMI_LENS_TEST_COUNTS, JSON.stringify(stats));
    },
  };
}
