/** A session against a scripted server, with a scratch folder for its tools. */
import fs from "node:fs";
import { historyOf } from "../../src/session/history";
import { Session } from "../../src/session/session";
import { useScratchFolder } from "../support/cli";
import { startMockApi } from "../support/mock-api";

export const KEY = "sk-made-up-for-this-test-0123456789";

export function useSession() {
  const harness = {
    api: undefined,
    session: undefined,
    events: [],
    scratch: undefined,
    /** Changes the options of the sessions that this test starts. */
    options: {},
    start(request, ...replies) {
      harness.api.script(...replies);
      harness.events = [];
      const { connection, ...options } = harness.options;
      harness.session = new Session({
        connection: { baseUrl: harness.api.baseUrl, simulated: false, apiKey: KEY, ...connection },
        onEvent: (event) => harness.events.push(event),
        approves: () => true,
        sleep: async () => {},
        ...options,
      });
      return harness.session.start(request, { title: "test", folder: harness.scratch.folder });
    },
    results: () => historyOf(harness.session.timeline).flatMap((each) => (each.role === "tool" ? each.content : [])),
    lines: (name) => (fs.existsSync(harness.scratch.path(name)) ? harness.scratch.read(name).trim().split("\n") : []),
  };
  before(async () => (harness.api = await startMockApi()));
  after(() => harness.api.close());
  afterEach(async () => {
    await harness.session?.close();
    harness.options = {};
  });
  harness.scratch = useScratchFolder();
  return harness;
}

/** A command that runs this script, which has `fs` and its `input`. */
export const script = (body) => [
  process.execPath,
  "-e",
  `const fs = require("fs"), input = fs.readFileSync(0, "utf8"); ${body}`,
];

export function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    // In a container, nothing may collect a process whose parent has gone.
    return process.platform !== "linux" || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
