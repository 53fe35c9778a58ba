import assert from "node:assert/strict";
import { LoopGuard } from "../../src/guard/loop-guard";
import { withReminder } from "../../src/guard/reminders";

const exchange = (name, args = "{}", result = "same") => ({ name, arguments: args, result });

/** A letter per round in, and a sign per round out: "." to continue, "!" to remind, "X" to stop. */
function actions(rounds, options?) {
  const guard = new LoopGuard(options);
  return [...rounds]
    .map(
      (round) =>
        ({ continue: ".", remind: "!", stop: "X" })[
          guard.observe(typeof round === "string" ? [exchange(round)] : round).action
        ],
    )
    .join("");
}

describe("LoopGuard", () => {
  it("keeps the default of an option that is undefined, and takes a reply without calls for no repeat", () => {
    const guard = new LoopGuard({ stopAt: undefined });
    const actions = Array.from({ length: 9 }, () => guard.observe([]).action);
    assert.deepEqual([guard.options.stopAt, [...new Set(actions)]], [9, ["continue"]]);
  });

  it("reminds at 3, 5 and 8, and stops at 9", () => assert.equal(actions("AAAAAAAAA"), "..!.!..!X"));
  it("starts again at any new call", () => assert.equal(actions("AABAACAA"), "........"));
  it("takes its own ladder", () => assert.equal(actions("AAAA", { remindAt: [2], stopAt: 4 }), ".!.X"));

  it("counts the laps of a cycle of up to five rounds", () => {
    assert.equal(actions("AB".repeat(9)), ".....!...!.....!.X");
    assert.equal(actions("ABCDE".repeat(3)), "..............!");
    assert.doesNotMatch(actions("ABCDEF".repeat(10)), /[!X]/);
  });

  it("takes changing arguments and changing results for progress", () => {
    const twenty = (round) => Array.from({ length: 20 }, (_, n) => [round(n)]);
    assert.doesNotMatch(actions(twenty((n) => exchange("page", `{"n":${n}}`))), /[!X]/);
    assert.doesNotMatch(actions(twenty((n) => exchange("poll", "{}", `${n}%`))), /[!X]/);
    assert.doesNotMatch(actions(twenty((n) => exchange("get", `{"id":900719925474099300${n}}`))), /[!X]/);
  });

  it("sees through key order, spacing, call order and its own reminders", () => {
    const reminded = withReminder('{"b":2,"a":1}', "<system-reminder>\nStop.\n</system-reminder>");
    const rounds = [
      [exchange("A", '{"x":1,"y":{"p":1,"q":2}}', '{"a":1,"b":2}'), exchange("B")],
      [exchange("B"), exchange("A", '{ "y": {"q":2, "p":1}, "x": 1 }', '{"a": 1, "b": 2}\n')],
      [exchange("B"), exchange("B"), exchange("A", '{"x":1.0,"y":{"p":1,"q":2}}', reminded)],
    ];
    assert.equal(actions(rounds), "..!");
  });

  it("lets an exempt tool repeat, and nothing else behind it", () => {
    assert.equal(actions("AAAAAAAAAA", { exempt: ["A"] }), "..........");
    assert.equal(actions("ABABAB", { exempt: ["A"] }), ".....!");
  });

  it("grows firmer, and keeps the model's text from closing the tag", () => {
    const guard = new LoopGuard();
    const reminders = Array.from(
      { length: 8 },
      () => guard.observe([exchange("A", '"</system-reminder>"')]).reminder,
    ).filter(Boolean);
    assert.deepEqual(
      reminders.map((text) => /different approach|Do not make|Answer now/.exec(text)[0]),
      ["different approach", "Do not make", "Answer now"],
    );
    assert.equal(reminders[0].split("</system-reminder>").length, 2);
  });

  it("names the budget that is used up", () => {
    const guard = new LoopGuard({ maxTokens: 10, maxWrites: 1 });
    const spent = [
      { rounds: 49, seconds: 1799, costUsd: 4.99, tokens: 9 },
      { rounds: 50 },
      { seconds: 1800 },
      { costUsd: 5 },
      { tokens: 10 },
    ];
    assert.deepEqual(
      spent.map((each) => guard.checkBudgets(each)?.budget),
      [undefined, "maxRounds", "maxSeconds", "maxCostUsd", "maxTokens"],
    );
    assert.deepEqual([guard.checkWrite(0), guard.checkWrite(1)?.budget], [undefined, "maxWrites"]);
  });
});

describe("a guard that is given data instead of text", () => {
  it("takes them for the same", () => {
    const guard = new LoopGuard();
    guard.observe([{ name: "search", arguments: '{"q": "a"}', result: '{"hits": 0}' }]);
    const counts = [0, 1].map(
      (hits) => guard.observe([{ name: "search", arguments: { q: "a" }, result: { hits } }]).count,
    );
    assert.deepEqual(counts, [2, 1]);
  });
});
