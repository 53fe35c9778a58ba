import assert from "node:assert/strict";
import path from "node:path";
import { readLens } from "../../src/session/lens";
import { eventually } from "../support/eventually";
import { call, kimi, tool, user } from "../support/messages";
import { answers, calls } from "../support/mock-api";
import { isRunning, useSession } from "./harness";

const FILESYSTEM = require.resolve("@modelcontextprotocol/server-filesystem/dist/index.js");
const ODD = path.join(__dirname, "odd-mcp-server.cjs");
const withServer = (server, lens = {}, more = {}) =>
  kimi([user()], { ...more, lens: { mcpServers: { notes: { command: process.execPath, ...server } }, ...lens } });

describe("an MCP server", () => {
  const h = useSession();
  const offered = () => h.api.requests[0].body.tools.map((each) => each.function.name);
  const noneRuns = () => eventually(() => assert.deepEqual(h.lines("pids").filter(isRunning), []));

  it("reads and writes through the published filesystem server, and writes once", async () => {
    const file = h.scratch.path("note.txt");
    const write = (id) => call(id, "write_file", JSON.stringify({ path: file, content: "Hi" }));
    const read = (id) => call(id, "read_text_file", JSON.stringify({ path: file }));
    const replies = [calls(read("a")), calls(write("b"), read("c")), calls(write("d"))];
    const { questions } = await h.start(withServer({ args: [FILESYSTEM, "."] }), ...replies);
    assert.ok(offered().includes("list_directory"));
    assert.match(h.results()[0], /^Error: .*ENOENT/);
    assert.deepEqual(
      [h.results()[2], h.scratch.read("note.txt"), h.session.timeline.writes.length, questions[0].needs],
      ["Hi", "Hi", 1, "review"],
    );
  });

  it("does not start, and nothing is sent, without approval", async () => {
    h.options = { approves: undefined };
    const { kind, launches } = await h.start(withServer({ args: [ODD] }), answers("Done"));
    assert.deepEqual(
      [kind, launches[0].command, h.lines("pids"), h.api.requests],
      ["consent", [process.execPath, ODD], [], []],
    );
  });

  it("has bad and taken names aliased, and only the tools that Kimi would refuse left out", async () => {
    const request = withServer({ args: [ODD] }, {}, { tools: [tool("search")] });
    const aliased = call("a", "notes_notes_add", '{"id":9007199254740993}');
    await h.start(
      request,
      calls(aliased, call("b", "refuse"), call("c", "picture"), call("d", "tuple")),
      answers("Done"),
    );
    assert.deepEqual(offered(), [
      "search",
      "notes_notes_add",
      "notes_add",
      "notes_search",
      "notes",
      "hang",
      "crash",
      "refuse",
      "picture",
    ]);
    const { servers, writes } = h.session.timeline;
    assert.deepEqual(
      servers[0].tools.flatMap(({ name, disabled }) => (disabled ? `${name} ${disabled.rule}` : [])),
      ["tuple schema-rejected", "rootless schema-rejected"],
    );
    const [echo, refused, picture, disabled] = h.results();
    assert.match(
      echo,
      new RegExp(`"name":"notes.add","arguments":{"id":9007199254740993}.*${writes[0].idempotencyKey}`),
    );
    assert.match(refused, /^Error: .*No such note/);
    assert.equal(picture, "[image image/png, not shown]");
    assert.match(disabled, /no tool named "tuple"/);
  });

  it("lives while the session waits for the user, and ends with all its children on close", async () => {
    await h.start(withServer({ args: [ODD] }), answers("Done"));
    await h.session.say("More.");
    assert.deepEqual(h.lines("pids").map(isRunning), [true, true]);
    assert.equal(h.events.filter(({ type }) => type === "servers").length, 1);
    await h.session.close();
    await noneRuns();
  });

  it("ends at a stop by the guard, and at Stop", async () => {
    const lens = { guard: { stopAt: 2 }, tools: { picture: { repeatable: true } } };
    const replies = [calls(call("a", "picture")), calls(call("b", "picture")), calls(call("c", "hang"))];
    assert.equal((await h.start(withServer({ args: [ODD] }, lens), ...replies)).kind, "repeat");
    await noneRuns();
    const ending = h.session.goOn();
    await eventually(() => assert.equal(h.session.timeline.writes.length, 1));
    h.session.stop();
    assert.deepEqual([(await ending).kind, h.lines("pids").length], ["aborted", 4]);
    await noneRuns();
  });

  for (const name of ["hang", "crash"]) {
    it(`leaves the outcome of a write unknown after a ${name}, and starts again`, async () => {
      const request = withServer({ args: [ODD] }, { tools: { hang: { timeoutSeconds: 0.1 } } });
      const { questions } = await h.start(request, calls(call("a", name), call("b", "picture")), answers("Done"));
      assert.deepEqual([questions.length, questions[0].needs, questions[0].earlier.result], [1, "review", undefined]);
      await noneRuns();
      assert.equal((await h.session.answer(0, "Checked.")).kind, "completed");
      assert.match(h.results()[1], /image/);
    });
  }

  it("says why it did not start", async () => {
    const broken = await h.start(withServer({ args: ["-e", "console.error('No token'); process.exit(1)"] }));
    assert.deepEqual([broken.kind, broken.server, broken.detail], ["server-failed", "notes", "No token"]);
    assert.match((await h.start(withServer({ command: "./no-such-program" }))).reason, /notes did not start.*ENOENT/);
    assert.match((await h.start(withServer({ cwd: "gone" }))).reason, /The folder .*gone does not exist/);
  });

  it("is refused if it is remote or has no command", () => {
    assert.throws(() => readLens({ mcpServers: { a: { url: "https://example.com" } } }), /over stdio/);
    assert.throws(() => readLens({ mcpServers: { a: { args: [] } } }), /lens.mcpServers.a.command must be/);
  });
});
