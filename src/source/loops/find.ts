/** Finds the mistakes that are in code itself, and not in the data of one request. */
import type { Target } from "../../lint/target";
import type { Statement } from "../code/syntax";
import type { CodeLanguage } from "../languages";
import { firstAtOrAfter } from "../offsets";
import type { Span } from "../origin";
import type { CodeFinding } from "../reading";
import type { WholeText } from "../whole-text";
import { Outline } from "./flow/outline";
import { rehearse } from "./flow/rehearse";
import type { Round } from "./flow/trace";
import type { Destination, LoopContext, LoopRule } from "./rule";
import { type Credential, findHardcodedKeys } from "./rules/hardcoded-api-key";
import { loopDropsReasoning } from "./rules/loop-drops-reasoning";
import { loopInterruptsToolResults } from "./rules/loop-interrupts-tool-results";
import { loopMismergesStream } from "./rules/loop-mismerges-stream";
import { loopMissingAssistantMessage } from "./rules/loop-missing-assistant-message";
import { loopRepairsArguments } from "./rules/loop-repairs-arguments";
import { loopRewritesToolCallId } from "./rules/loop-rewrites-tool-call-id";
import { loopSkipsToolResult } from "./rules/loop-skips-tool-result";
import { loopSplitsHistory } from "./rules/loop-splits-history";
import { loopUnbounded } from "./rules/loop-unbounded";
import { turnsOf } from "./turns";
import { CodeWriter } from "./writer";

/** What the reader of code knows already. */
export interface CodeFacts {
  text: string;
  file: WholeText;
  /** Takes the methods and inner functions that a call of their name was taken to reach, wherever it stands. */
  namesakes: Map<string, Span>;
  language: CodeLanguage;
  program: Statement[];
  /** In text order. */
  syntaxFaults: readonly { offset: number }[];
  /** A call in a helper is listed once for each caller. */
  sends: readonly (Destination & { call: Span })[];
  /** For a request that is sent in some other way. */
  fileTarget: () => Target;
  credentials: readonly Credential[];
  comments: () => Span[];
  /** Where a Python file takes another import. */
  importOffset: number | undefined;
}

const RULES: LoopRule[] = [
  loopMissingAssistantMessage,
  loopRewritesToolCallId,
  loopSkipsToolResult,
  loopInterruptsToolResults,
  loopDropsReasoning,
  loopSplitsHistory,
  loopMismergesStream,
  loopRepairsArguments,
  loopUnbounded,
];

export function findLoopMistakes(facts: CodeFacts): CodeFinding[] {
  const writer = new CodeWriter(facts.text, facts.language, facts.comments);
  const keys = findHardcodedKeys(facts, writer);
  const context = facts.text.includes("tool_call") ? contextOf(facts, writer) : undefined;
  if (!context) return keys;
  // Many paths show one mistake.
  const found = new Map<string, CodeFinding>();
  for (const rule of RULES)
    for (const report of rule.check(context)) {
      const key = `${rule.id} ${report.span.start}`;
      const { start, end } = report.span;
      if (!found.has(key)) found.set(key, { ...report, rule: rule.id, span: { start, end } });
    }
  return [...keys, ...found.values()];
}

function contextOf(facts: CodeFacts, writer: CodeWriter): LoopContext | undefined {
  const { text, file, program, syntaxFaults } = facts;
  const destinations = new Map<number, Destination>();
  for (const send of facts.sends) destinations.set(send.call.end, agreed(destinations.get(send.call.end), send));
  let ofFile: Destination | undefined;
  const elsewhere = () => (ofFile ??= { target: facts.fileTarget(), expectsReasoning: false });
  const isForeign = ({ target }: Destination) => target.kind === "foreign";
  if (destinations.size > 0 && [...destinations.values()].every(isForeign) && isForeign(elsewhere())) return undefined;
  const destinationOf = ({ send }: Round) => (send && destinations.get(send.call.end)) ?? elsewhere();

  const outline = new Outline(text, program);
  const traces = rehearse({
    text,
    outline,
    readsLines: file.ask(readsLines),
    isPython: writer.isPython,
    isSend: ({ end }) => destinations.has(end),
    isDamaged: ({ start, end }) =>
      (syntaxFaults[firstAtOrAfter(syntaxFaults, start, ({ offset }) => offset)]?.offset ?? Infinity) <= end,
  }).filter(({ rounds, repairs }) =>
    rounds.length > 0 ? !rounds.map(destinationOf).some(isForeign) : repairs.length > 0 && !isForeign(elsewhere()),
  );
  for (const [name, unit] of outline.namesakes()) facts.namesakes.set(name, unit);
  const rounds = traces.flatMap((trace) => trace.rounds.map((round) => ({ trace, round })));
  return { text, file, traces, rounds, turns: traces.flatMap(turnsOf), destinationOf, writer };
}

function readsLines(text: string): boolean {
  return text.includes("[DONE]");
}

/** A helper sends wherever its callers do. If they disagree, nothing is claimed that needs Kimi. */
function agreed(known: Destination | undefined, next: Destination): Destination {
  if (!known || known.target.kind === "unknown") return next;
  if (next.target.kind === "unknown") return known;
  if (known.target.kind === next.target.kind) return known.expectsReasoning ? next : known;
  const other = known.target.kind === "foreign" ? next : known;
  return { target: { kind: "hosted", reason: other.target.reason }, expectsReasoning: false };
}
