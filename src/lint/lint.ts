import { readChain } from "./chain/read";
import type { DataObject } from "./data";
import { type Finding, type RuleContext, type Subject, WHOLE_REQUEST } from "./rule";
import { RULES } from "./rules";
import { resolveTarget } from "./target";
import { declaredTools } from "./tools";

export function lint(subject: Subject): Finding[] {
  if (subject.target.kind === "foreign") return [];
  const context: RuleContext = { ...subject, chain: readChain(subject), tools: declaredTools(subject.request) };
  return RULES.flatMap((rule) => Array.from(rule.check(context), (report) => ({ rule: rule.id, ...report })));
}

/** Why Kimi would refuse any request that declares this function, given as `{ name, description, parameters }`. */
export function refusalsOfTool(definition: DataObject): Finding[] {
  const request = { tools: [{ type: "function", function: definition }] };
  const findings = lint({ request, extent: WHOLE_REQUEST, target: resolveTarget(request, { forced: true }) });
  return findings.filter(({ severity }) => severity === "error");
}
