import assert from "node:assert/strict";
import fc from "fast-check";
import { lint } from "../../src/lint/lint";
import { WHOLE_REQUEST } from "../../src/lint/rule";
import { resolveTarget } from "../../src/lint/target";
import { analyze } from "../../src/source/analysis";
import { asks, call, kimi, result, says, tool, user } from "../support/messages";
import { seeded } from "../support/seeded";

const history = Array.from({ length: 20 }, (_, turn) => [
  user("Hello. ".repeat(150)),
  asks(call(`c${turn}`, "search", `{"page": ${turn}}`)),
  result(`c${turn}`),
]).flat();
const loop = ["x", "y", "z"].flatMap((id) => [asks(id), result(id)]);
const mistakes = [
  user(""),
  user([{ type: "text", text: "" }, { type: "audio" }]),
  says("Hi", { partial: true, name: 1 }),
  asks(call("c1", "search", "{")),
  result("c2"),
  { role: "bot", content: "Hi" },
  { role: "_input", content: "Hi" },
  { role: "user", content: "Hi", tools: [tool("a b")] },
  { role: "tool", content: "Hi", toolCallId: "c3" },
  7,
];

/** An edit takes out some lines, and puts others in their place. */
const editsWith = (lines) =>
  fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 0, 1, 2, 20), fc.array(fc.constantFrom(...lines), { maxLength: 2 })), {
    minLength: 5,
    maxLength: 8,
  });

const outcomeOf = (analysis) => ({
  problems: analysis.problems.map(({ rule, severity, message, span, related }) => [
    rule,
    severity,
    message,
    span,
    related,
  ]),
  fixes: analysis.problems[0]?.fixes(),
  requests: analysis.requests.map(({ target, span }) => [target, span()]),
  syntaxFaults: analysis.syntaxFaults,
  comments: analysis.comments(),
});

function assertAsFresh(start, edits, toText, optionsAt) {
  const jsonMemory = {};
  let lines = start;
  for (const [step, [place, removed, inserted]] of edits.entries()) {
    lines = lines.toSpliced(place % lines.length, removed, ...inserted);
    const [text, options] = [toText(lines.join("\n")), optionsAt(step)];
    assert.deepEqual(outcomeOf(analyze(text, { ...options, jsonMemory })), outcomeOf(analyze(text, options)));
  }
}

describe("an analysis that remembers the version before", () => {
  it("finds in a request what a fresh one finds", () => {
    const asItem = (message) => `${JSON.stringify(message)},`;
    const typed = [
      ...mistakes.map(asItem),
      loop.map(asItem).join(""),
      "// kimi-lens-ignore orphan-tool-result",
      '{"role": "us',
    ];
    const toText = (items) => `{"model": "kimi-k3", "messages": [\n${items}\n${JSON.stringify(user())}]}`;
    return seeded(
      fc.property(editsWith(typed), fc.boolean(), (edits, kimiFile) =>
        assertAsFresh([...history, ...history].map(asItem), edits, toText, () => ({ kimiFile })),
      ),
      60,
    );
  });

  it("finds in JSON Lines what a fresh one finds, also when the options change", () => {
    const requests = [user(), ...mistakes].map((message) => JSON.stringify({ messages: [message] }));
    const typed = [
      ...requests,
      "",
      '{"messages": [',
      "// kimi-lens-ignore empty-message",
      "# kimi-lens-ignore-file invalid-role",
    ];
    const options = fc.record({
      language: fc.constant("jsonl"),
      forced: fc.boolean(),
      config: fc.constantFrom(
        undefined,
        { rules: {}, defaultModel: "kimi-k3" },
        { rules: { "empty-message": "hint" } },
      ),
    });
    return seeded(
      fc.property(editsWith(typed), options, options, (edits, first, later) =>
        assertAsFresh([...requests, ...requests, ...requests], edits, String, (step) => (step < 3 ? first : later)),
      ),
      60,
    );
  });

  it("leaves data that its owner may change to be checked afresh", () => {
    const request = structuredClone(kimi([...history, ...loop]));
    const rulesFound = () =>
      lint({ request, extent: WHOLE_REQUEST, target: resolveTarget(request, {}) }).map(({ rule }) => rule);
    assert.deepEqual(rulesFound(), ["repeated-tool-call"]);
    request.messages.at(-2).tool_calls[0].function.arguments = "{";
    assert.deepEqual(rulesFound(), ["invalid-tool-arguments"]);
  });
});
