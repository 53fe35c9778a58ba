/** Loaded into each measured process. It reports the peak memory at the end, and the live memory on request. */
const fs = require("node:fs");

/** On Linux, `maxRSS` starts at the size of the process that forked this one. */
function peakKilobytes() {
  if (process.platform !== "linux") return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]);
}

if (process.channel) {
  process.on("exit", () => fs.writeSync(3, String(peakKilobytes() * 1024)));
  process.on("message", () => {
    globalThis.gc();
    process.send(process.memoryUsage());
  });
  process.channel.unref();
}
