import type { Target } from "../../lint/target";
import type { Span } from "../origin";
import type { CodeFinding } from "../reading";
import type { WholeText } from "../whole-text";
import type { Round, Trace } from "./flow/trace";
import type { Dict } from "./flow/values";
import type { LoopRuleId } from "./rules";
import type { Turn } from "./turns";
import type { CodeWriter } from "./writer";

/** Where a request goes. */
export interface Destination {
  target: Target;
  expectsReasoning: boolean;
}

/** What the rehearsal of a file has shown, without the loops that talk to another vendor. */
export interface LoopContext {
  text: string;
  file: WholeText;
  traces: Trace[];
  rounds: { trace: Trace; round: Round }[];
  turns: Turn[];
  destinationOf: (round: Round) => Destination;
  writer: CodeWriter;
}

export type LoopReport = Omit<CodeFinding, "rule">;

export interface LoopRule {
  id: LoopRuleId;
  check(context: LoopContext): Iterable<LoopReport>;
}

/**
 * For a mistake that another path could put right: the first finding of each group in which every member has one.
 * A member without a key is not counted.
 */
export function onEveryPath<Member extends { trace: Trace }, Finding>(
  members: readonly Member[],
  keyOf: (member: Member) => string | number | undefined,
  judge: (member: Member) => Finding | undefined,
): Finding[] {
  const groups = new Map<string | number, Finding | undefined>();
  for (const member of members) {
    const key = keyOf(member);
    if (key === undefined || (groups.has(key) && groups.get(key) === undefined)) continue;
    const finding = member.trace.partial ? undefined : judge(member);
    groups.set(key, finding === undefined ? undefined : (groups.get(key) ?? finding));
  }
  return [...groups.values()].filter((finding) => finding !== undefined);
}

/** Tells the loops of a file apart, also where they send through one helper. */
export function loopKeyOf({ send, read }: Round): string {
  return `${send?.call.start} ${send?.place.frame.call?.start} ${read.start}`;
}

/** A member of a dict as it is written, or else the dict. */
export function spanOfMember({ literal }: Dict, key: string): Span | undefined {
  const member = literal?.members.findLast((each) => each.key?.kind === "literal" && each.key.value === key);
  return member ?? literal;
}
