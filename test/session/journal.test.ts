import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { historyOf } from "../../src/session/history";
import { Journal } from "../../src/session/journal";
import { deleteJournal, listJournals, readJournal, readJournalLines } from "../../src/session/journal-files";
import { ROOT } from "../support/cli";
import { call, kimi, tool, user } from "../support/messages";
import { answers, calls } from "../support/mock-api";
import { useSession } from "./harness";

const FIXTURE = fs.readFileSync(path.join(ROOT, "test/fixtures/journal-v1.jsonl"), "utf8");

describe("a journal", () => {
  const h = useSession();
  const { scratch } = h;
  async function record(name, rounds, question = "你好") {
    const journal = Journal.create(scratch.path(name));
    h.options = { onEvent: (event) => journal.append(event) };
    const replies = Array.from({ length: rounds }, (_, page) => calls(call("a", "search", `{"page":${page}}`)));
    const lens = { tools: { search: { result: "结果".repeat(100) } } };
    await h.start(kimi([user(question)], { tools: [tool("search")], lens }), ...replies, answers("Done"));
    journal.close();
    return journal.path;
  }

  it("gives back the session, and grows in proportion to it", async () => {
    const [short, long] = [await record("a.jsonl", 4), await record("b.jsonl", 40)];
    assert.deepEqual(historyOf(readJournal(long).timeline), historyOf(h.session.timeline));
    assert.ok(fs.statSync(long).size < 10 * fs.statSync(short).size);
    assert.deepEqual(fs.readdirSync(scratch.folder), ["a.jsonl", "b.jsonl"]);
  });

  it("opens wherever it is torn, and loses only the torn line", async () => {
    const bytes = fs.readFileSync(await record("a.jsonl", 1));
    const torn = scratch.path("torn.jsonl");
    for (let length = bytes.indexOf("\n", 60) + 1; length < bytes.length; length += 7) {
      fs.writeFileSync(torn, bytes.subarray(0, length));
      const whole = bytes.subarray(0, length + 1).filter((byte) => byte === 10).length - 1;
      const { journal, events, timeline } = Journal.reopen(torn);
      journal.close();
      assert.ok(timeline.ending);
      assert.equal(events.filter(({ ending }) => ending?.kind !== "aborted").length, whole);
      assert.equal(readJournalLines(torn).lines.length, events.length);
    }
  });

  it("reads the same with a BOM, CRLF and blank lines", () => {
    scratch.write("a.jsonl", FIXTURE);
    scratch.write("b.jsonl", `\uFEFF${FIXTURE.replaceAll("\n", "\r\n\r\n")}`);
    const { timeline } = readJournal(scratch.path("a.jsonl"));
    assert.deepEqual([timeline.rounds, readJournal(scratch.path("b.jsonl")).timeline], [3, timeline]);
    assert.deepEqual(
      listJournals(scratch.folder).map(({ outcome }) => outcome),
      ["stopped", "stopped"],
    );
  });

  it("names a damaged line", () => {
    for (const line of ["{oops", '{"type":"note","at":1}', '{"type":"reply","at":1}', '{"type":"request"}', "7"]) {
      scratch.write("a.jsonl", FIXTURE.split("\n").toSpliced(4, 0, line).join("\n"));
      assert.throws(() => readJournal(scratch.path("a.jsonl")), /Line 5 is damaged/, line);
    }
  });

  it("can be read but not resumed once it is redacted", () => {
    scratch.write("a.jsonl", FIXTURE.replace('"version":1', '"version":1,"redacted":true'));
    assert.equal(readJournal(scratch.path("a.jsonl")).timeline.rounds, 3);
    assert.throws(() => Journal.reopen(scratch.path("a.jsonl")), /redacted/);
  });

  it("has one writer, under any of its names, and any number of readers", () => {
    const file = scratch.path("a.jsonl");
    scratch.write("a.jsonl", FIXTURE);
    fs.symlinkSync(scratch.folder, scratch.path("link"), "junction");
    const { journal } = Journal.reopen(file);
    assert.throws(() => Journal.reopen(scratch.path("link/a.jsonl")), /open already/);
    assert.throws(() => deleteJournal(file), /open already/);
    assert.deepEqual([readJournal(file).inUse, listJournals(scratch.folder)[0].inUse], [true, true]);
    journal.close();

    scratch.write(`a.jsonl.${process.ppid}.lock`, "");
    assert.throws(() => Journal.reopen(file), new RegExp(`Process ${process.ppid} is using it`));
    fs.renameSync(`${file}.${process.ppid}.lock`, `${file}.${spawnSync(process.execPath, ["-v"]).pid}.lock`);
    deleteJournal(file);
    assert.deepEqual(fs.readdirSync(scratch.folder), ["link"]);
  });

  it("is listed by its two ends, however long its request", async () => {
    const file = await record("a.jsonl", 2, "x".repeat(50_000));
    scratch.write("notes.jsonl", "{}");
    const [summary, ...others] = listJournals(scratch.folder);
    const { modifiedAt } = summary;
    const { startedAt } = h.session.timeline;
    const about = { path: file, kind: "session", title: "test", model: "kimi-k3", simulated: false, inUse: false };
    assert.deepEqual([summary, others], [{ ...about, rounds: 3, outcome: "completed", startedAt, modifiedAt }, []]);
    assert.deepEqual(listJournals(scratch.path("none")), []);
  });
});
