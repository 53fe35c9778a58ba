/**
 * A default, as in `process.env.MODEL ?? "kimi-k3"`, counts as the value. The rules know nothing of that: they run with
 * the defaults and without them, and a finding that only the first run gives says so and is at most a warning.
 */
import { t } from "@vscode/l10n";
import { type Data, type DataObject, type Path, Unknown, isObject, startsWith } from "./data";
import type { Edit } from "./edits";
import { type Finding, type Subject, show, showAny } from "./rule";
import type { Target } from "./target";

interface Default {
  path: Path;
  value: Data;
}

export function lintWithDefaults(subject: Subject, run: (subject: Subject) => Finding[]): Finding[] {
  const { target } = subject;
  const defaults: Default[] = [];
  const request = withDefaults(subject.request, [], defaults);
  if (defaults.length === 0 && !target.assumed) return run(subject);
  const findings = run({ ...subject, request });
  if (findings.length === 0) return findings;

  const certain = new Set(run({ ...subject, target: withoutAssumption(target) }).map(keyOf));
  return findings.map((finding) => {
    if (certain.has(keyOf(finding))) return finding;
    const { severity, message, at, fixes } = finding;
    const here = defaults.filter(({ path }) => startsWith(at.path, path));
    const conditions = (here.length > 0 || target.assumed ? here : defaults).map(({ path, value }) =>
      t("{0} keeps its default, {1}", path.join("."), showAny(value)),
    );
    if (target.assumed) conditions.push(modelCondition(subject));
    return {
      ...finding,
      severity: severity === "error" ? "warning" : severity,
      message: t("{0} This holds if {1}.", message, conditions.join(t(", and "))),
      fixes:
        fixes &&
        (() => fixes().map((fix) => ({ ...fix, safe: false, edits: fix.edits.map((edit) => aim(edit, defaults)) }))),
    };
  });
}

function modelCondition({ request: { model }, target }: Subject): string {
  return model instanceof Unknown && model.candidates.length > 1
    ? t("the model is {0}", show(target.model))
    : t("the model is its default, {0}", show(target.model));
}

/** The request's own fields, and those of the small objects among them, such as `thinking`. The target has the model. */
function withDefaults(object: DataObject, path: Path, defaults: Default[]): DataObject {
  let result = object;
  for (const key in object) {
    const written = object[key];
    if (typeof written !== "object" || key === "model") continue;
    let value: Data | undefined = written;
    if (written instanceof Unknown && written.candidates.length === 1) {
      const [fallback] = written.candidates;
      // An empty default, as in `tools=None` or `history ?? []`, is there to be replaced.
      if (fallback === undefined || typeof fallback === "object" || fallback === "") continue;
      defaults.push({ path: [...path, key], value: (value = fallback) });
    } else if (path.length === 0 && isObject(written)) {
      value = withDefaults(written, [key], defaults);
    }
    if (value !== written) result = { ...result, [key]: value };
  }
  return result;
}

function withoutAssumption(target: Target): Target {
  const { assumed, kind, table, isSent, reason } = target;
  return assumed ? { kind: assumed.decides ? "unknown" : kind, table, isSent, reason } : target;
}

/** A new value takes the place of the default, not of the expression around it. */
function aim(edit: Edit, defaults: Default[]): Edit {
  if (edit.op !== "set" && edit.op !== "redefine") return edit;
  const isDefault = defaults.some(({ path }) => path.length === edit.path.length && startsWith(edit.path, path));
  return isDefault ? { op: "redefine", path: [...edit.path, 0], value: edit.value } : edit;
}

function keyOf({ rule, severity, at }: Finding): string {
  return JSON.stringify([rule, severity, at.path]);
}
