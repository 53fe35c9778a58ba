/** Loaded into each measured process. It reports the peak memory at the end, and the live memory on request. */
const fs = require("node:fs");

if (process.channel) {
  process.on("exit", () => fs.writeSync(3, String(process.resourceUsage().maxRSS * 1024)));
  process.on("message", () => {
    globalThis.gc();
    process.send(process.memoryUsage());
  });
  process.channel.unref();
}
