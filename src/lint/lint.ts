import { contextOf } from "./context";
import type { DataObject } from "./data";
import { lintWithDefaults } from "./defaults";
import { type Finding, type Report, type Rule, type Subject, WHOLE_REQUEST } from "./rule";
import { RULES } from "./rules";
import { type Target, resolveTarget } from "./target";

const RULES_FOR: Record<Target["kind"], readonly Rule[]> = {
  kimi: RULES,
  hosted: RULES.filter(({ scope }) => scope !== "moonshot"),
  unknown: RULES.filter(({ scope }) => scope === "any"),
  foreign: [],
};

export function lint(subject: Subject): Finding[] {
  return subject.target.kind === "foreign" ? [] : lintWithDefaults(subject, runRules);
}

function runRules(subject: Subject): Finding[] {
  const context = contextOf(subject);
  const findings: Finding[] = [];
  let id = "";
  const collect = (report: Report) => findings.push({ rule: id, ...report });
  for (const rule of RULES_FOR[subject.damaged ? "unknown" : subject.target.kind]) {
    id = rule.id;
    rule.check(context, collect);
  }
  return findings;
}

/** Why Kimi would refuse any request that declares this function, given as `{ name, description, parameters }`. */
export function refusalsOfTool(definition: DataObject): Finding[] {
  const request = { tools: [{ type: "function", function: definition }] };
  const findings = lint({ request, extent: WHOLE_REQUEST, target: resolveTarget(request, { forced: true }) });
  return findings.filter(({ severity }) => severity === "error");
}
