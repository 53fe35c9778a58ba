/** The linter, as it applies to traffic. */
import type { Failure } from "../api/errors";
import { modelFamily } from "../api/models";
import { explainRefusal } from "../api/refusals";
import type { ChatRequest } from "../api/wire";
import { lint } from "../lint/lint";
import { type RuleLevels, type Subject, WHOLE_REQUEST } from "../lint/rule";
import { resolveTarget } from "../lint/target";
import type { Settled, WatchFinding, WatchSettings } from "../timeline/watch/events";
import { asText } from "./request";

const MOST_LISTED = 10;
const BY_SEVERITY = ["error", "warning", "hint"];

/** A gateway may call Kimi by any name, so only a model that is known to be another vendor's goes unchecked. */
export function subjectOf(request: ChatRequest, { upstream, models }: WatchSettings): Subject {
  const target = resolveTarget(request, { url: upstream, sentAsChat: true, modelTable: models });
  const isChecked = target.kind !== "foreign" || modelFamily(asText(request.model)) === "vendor";
  return { request, extent: WHOLE_REQUEST, target: isChecked ? target : { ...target, kind: "unknown" } };
}

/** Errors first. */
export function findingsOf(subject: Subject, levels: RuleLevels): WatchFinding[] {
  return lint(subject)
    .flatMap(({ rule, severity: usual, message, at: { path } }) => {
      const severity = levels[rule] ?? usual;
      return severity === "off" ? [] : { rule, severity, message, path };
    })
    .sort((a, b) => BY_SEVERITY.indexOf(a.severity) - BY_SEVERITY.indexOf(b.severity));
}

/** A history repeats its warnings in every request. Only errors are worth hearing of again, and a hint only once. */
export function worthListing(findings: readonly WatchFinding[], previous: readonly WatchFinding[]): WatchFinding[] {
  const keyOf = ({ rule, severity, path }: WatchFinding) => (severity === "hint" ? rule : `${rule} ${path.join(".")}`);
  const known = new Set(previous.map(keyOf));
  return findings.filter((each) => each.severity === "error" || !known.has(keyOf(each))).slice(0, MOST_LISTED);
}

/** Undefined unless the server refused the request for what it holds. */
export function explanationOf(failure: Failure, errorText: string, request: () => ChatRequest): Settled["explanation"] {
  const refusal = explainRefusal(errorText);
  if (failure.status !== 400 && failure.status !== 422 && !(failure.status === 404 && refusal)) return undefined;
  if (refusal?.rules.length === 0) return "known";
  if (!refusal) return "none";
  // A server that answers in Kimi's words applies Kimi's rules, whatever its address, and whichever the user has muted.
  const data = request();
  const target = resolveTarget(data, { forced: true, sentAsChat: true });
  const findings = findingsOf({ request: data, extent: WHOLE_REQUEST, target }, {});
  return findings.find(({ rule }) => refusal.rules.includes(rule)) ?? (failure.status === 404 ? "known" : "none");
}
