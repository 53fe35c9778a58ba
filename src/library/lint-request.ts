import { type ModelOverride, withCustomModels } from "../api/custom-models";
import { isRecord } from "../api/json";
import type { DataObject, Path } from "../lint/data";
import { lint } from "../lint/lint";
import { type Finding, type RuleLevels, type Severity, WHOLE_REQUEST } from "../lint/rule";
import { resolveTarget } from "../lint/target";

export interface LintOptions {
  /** Where the request goes, if that is not Moonshot's API. Other hosts of Kimi have other limits. */
  baseUrl?: string;
  /** Levels by rule id, as in `kimi-lens.config.json`. */
  rules?: RuleLevels;
  /** Rows to add to the model table or to change in it, by model id, as in the config. */
  models?: Readonly<Record<string, ModelOverride>>;
}

export interface RequestFinding {
  rule: string;
  severity: Severity;
  message: string;
  /** From the request's root, such as `["messages", 2, "tool_call_id"]`. */
  path: Path;
  /** Preferred first. */
  fixes: { title: string; safe: boolean }[];
}

/** Finds what Kimi would refuse in a Chat Completions request body. A request for another vendor's model is clean. */
export function lintRequest(request: object, options: LintOptions = {}): RequestFinding[] {
  return findingsOf(asData(request), options).map(describe);
}

export function asData(request: object): DataObject {
  if (isRecord(request)) return request as DataObject;
  throw new TypeError("The request must be an object, such as { model, messages }.");
}

export function findingsOf(request: DataObject, { baseUrl, rules = {}, models }: LintOptions): Finding[] {
  const modelTable = models && withCustomModels(models);
  const target = resolveTarget(request, { url: baseUrl, kimiFile: true, sentAsChat: true, modelTable });
  return lint({ request, extent: WHOLE_REQUEST, target }).flatMap((finding) => {
    const severity = rules[finding.rule] ?? finding.severity;
    return severity === "off" ? [] : { ...finding, severity };
  });
}

export function describe({ rule, severity, message, at, fixes }: Finding): RequestFinding {
  return {
    rule,
    severity,
    message,
    path: at.path,
    fixes: (fixes?.() ?? []).map(({ title, safe }) => ({ title, safe })),
  };
}
