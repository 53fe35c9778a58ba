import assert from "node:assert/strict";
import { redactJournal } from "../../src/session/export/redact";
import { FORMAT, VERSION, parseLines } from "../../src/session/journal-format";
import { textOf } from "../../src/timeline/watch/body";
import { reduceWatch } from "../../src/timeline/watch/reducer";
import { EMPTY_WATCH, bodyOf } from "../../src/timeline/watch/state";
import { recording, request, saying, system, user } from "../proxy/support";

describe("a recording of the proxy, exported", () => {
  it("keeps each body whole, though the journal holds only differences", async () => {
    const record = recording();
    const prompt = (address) => system(`${"Be brief. ".repeat(20)}Write to ${address}. ${"Be kind. ".repeat(20)}`);
    const reply = saying("Sent to ann.lee@example.com today.");
    await (await record.send(request([prompt("ann.lee@example.com"), user("Hi")]))).answer(reply);
    await (await record.send(request([prompt("ann.wu@example.com"), user("Hi"), reply, user("Again")]))).answer(reply);
    const journal = [{ format: FORMAT, version: VERSION, kind: "watch" }, ...record.events].map(
      (line) => `${JSON.stringify(line)}\n`,
    );

    const exported = redactJournal(journal.join(""));
    const { lines } = parseLines(Buffer.from(exported));
    const streamed = lines.flatMap(({ event }) => event?.deltas ?? []).map(({ content = "" }) => content);
    assert.doesNotMatch(exported, /ann\.|example\.com/);
    assert.equal(streamed.join(""), "Sent to [email-1] today.".repeat(2));
    const conversation = lines.reduce(reduceWatch, EMPTY_WATCH).conversations.at(-1);
    assert.deepEqual(JSON.parse(textOf(bodyOf(conversation, 2))).messages[0], prompt("[email-2]"));
  });
});
