import { readChain } from "./chain/read";
import type { Finding, RuleContext, Subject } from "./rule";
import { RULES } from "./rules";
import { declaredTools } from "./tools";

export function lint(subject: Subject): Finding[] {
  if (subject.target.kind === "foreign") return [];
  const context: RuleContext = { ...subject, chain: readChain(subject), tools: declaredTools(subject.request) };
  return RULES.flatMap((rule) => Array.from(rule.check(context), (report) => ({ rule: rule.id, ...report })));
}
