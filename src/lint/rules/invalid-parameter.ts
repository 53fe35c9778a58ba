import { t } from "@vscode/l10n";
import { tryParse } from "../../api/json";
import { SAMPLING_FIELDS } from "../../api/models";
import { utf8Length } from "../bytes";
import { type Data, type DataObject, Gap, type Path, Unknown } from "../data";
import { field, isGiven, isHole, isList, isObject, isTemplate } from "../data";
import { Moved, type Fix, fix, removeKey, set } from "../edits";
import { FIELD_TYPES, type JsonType, budgetKeyOf, describeType, hasType, isPlainRequest } from "../fields";
import { type Report, type Rule, type RuleContext, show, showAny } from "../rule";
import { positionsWhere } from "../sift";

const MOST_STOPS = 5;
const MOST_STOP_BYTES = 32;
const MOST_TOP_LOGPROBS = 20;

type Complain = (path: Path, message: string, fixes?: Report["fixes"]) => void;

export const invalidParameter: Rule = {
  id: "invalid-parameter",
  summary: () => t("A field that Kimi does not support, that is past its limits, or that has the wrong JSON type."),
  scope: "moonshot",
  check(context, report) {
    const { request } = context;
    const error: Complain = (path, message, fixes) => report({ severity: "error", at: { path }, message, fixes });
    for (const key in request) {
      const [type, value] = [FIELD_TYPES.get(key), request[key]];
      if (type && isGiven(value) && !hasType(value, type) && isPlainRequest(context))
        wrongType([key], value, type, error);
    }
    checkMessages(context, error);
    checkStop(request, error);
    checkLogprobs(request, error);
    checkCache(request, error);
    checkBudget(context, error);
    const { logit_bias: bias, stream_options: options } = request;
    // The fix of a retired model removes it, as it does a temperature.
    const isRetired = context.model === undefined && context.target.row?.status === "retired";
    if (isGiven(bias) && !isRetired && !(isObject(bias) && Object.keys(bias).length === 0)) {
      report({
        severity: "error",
        at: { path: ["logit_bias"], key: true },
        message: t("Kimi does not support logit_bias, and answers 400. Remove it."),
        fixes: () => [removeKey(["logit_bias"])],
      });
    }
    const usage = isObject(options) ? options.include_usage : undefined;
    if (isGiven(usage) && typeof usage !== "boolean")
      wrongType(["stream_options", "include_usage"], usage, "boolean", error);
  },
};

function wrongType(path: Path, value: Data, type: JsonType, error: Complain): void {
  if (isTemplate(value)) return;
  const key = String(path.findLast((step) => typeof step === "string"));
  const fixes = (): Fix[] => {
    if (SAMPLING_FIELDS.some((each) => each === key)) return [removeKey(path)];
    if (type === "array" && isObject(value)) return [fix(t("Put it in an array"), set(path, [new Moved(path)]))];
    if (type === "string") return [fix(t("Stringify {0}", key), { op: "stringify", path })];
    const parsed = typeof value === "string" ? tryParse(value.toLowerCase()) : undefined;
    const isMeant = (typeof parsed === "number" || typeof parsed === "boolean") && hasType(parsed, type);
    return isMeant ? [fix(t("Use {0}", String(parsed)), set(path, parsed))] : [];
  };
  const message = t("{0} must be {1}, not {2}, or Kimi answers 400.", key, describeType(type), showAny(value));
  error(path, key === "content" && type === "string" ? t("{0} Send it as JSON text.", message) : message, fixes);
}

function checkMessages({ chain: { messages }, extent }: RuleContext, error: Complain): void {
  for (const position of positionsWhere(messages, isFaulty)) {
    const message = messages[position];
    if (isObject(message)) checkMessage(message, position, error);
    else if (isGiven(message) && !isTemplate(message) && extent.end === "sent")
      error(["messages", position], t("A message must be an object, not {0}, or Kimi answers 400.", showAny(message)));
  }
}

function isFaulty(message: Data | Gap): boolean {
  if (!isObject(message)) return true;
  let hasFault = false;
  checkMessage(message, 0, () => (hasFault = true));
  return hasFault;
}

function checkMessage(message: DataObject, position: number, error: Complain): void {
  const { content, name, partial, tool_calls: calls, reasoning_content: reasoning } = message;
  if (message.prompt_cache_breakpoint !== undefined) checkBreakpoint(message, ["messages", position], error);
  checkMember(position, "name", name, "string", error);
  checkMember(position, "partial", partial, "boolean", error);
  checkMember(position, "tool_calls", calls, "array", error);
  checkMember(position, "reasoning_content", reasoning, "string", error);
  if (typeof content === "string" || !isGiven(content)) return;
  const path = ["messages", position, "content"];
  if (isList(content)) {
    content.forEach((part, index) => isObject(part) && checkBreakpoint(part, [...path, index], error));
  } else if (isObject(content) && typeof content.type === "string" && content[content.type] !== undefined) {
    wrongType(path, content, "array", error);
  } else {
    wrongType(path, content, "string", error);
  }
}

function checkMember(position: number, key: string, value: Data | undefined, type: JsonType, error: Complain): void {
  if (isGiven(value) && !hasType(value, type)) wrongType(["messages", position, key], value, type, error);
}

function checkStop({ stop }: DataObject, error: Complain): void {
  if (!isGiven(stop)) return;
  const checkOne = (sequence: Data | Gap, path: Path) => {
    if (sequence instanceof Gap || sequence === null) return;
    const text = sequence instanceof Unknown ? sequence.knownText : sequence;
    if (typeof text !== "string") return error(path, t("A stop sequence must be a string, not {0}.", showAny(text)));
    const bytes = utf8Length(text);
    if (bytes <= MOST_STOP_BYTES) return;
    error(
      path,
      t("The stop sequence {0} has {1} bytes in UTF-8, so Kimi answers 400. Use at most 32.", show(sequence), bytes),
    );
  };
  if (!isList(stop)) return checkOne(stop, ["stop"]);
  stop.forEach((sequence, index) => checkOne(sequence, ["stop", index]));
  const count = stop.filter((sequence) => !(sequence instanceof Gap)).length;
  if (count > MOST_STOPS) error(["stop"], t("stop has {0} sequences, so Kimi answers 400. Use at most 5.", count));
}

function checkLogprobs(request: DataObject, error: Complain): void {
  const top = request.top_logprobs;
  if (typeof top !== "number" || !Number.isInteger(top)) return;
  const path = ["top_logprobs"];
  const logprobs = field(request, "logprobs");
  if (top < 0 || top > MOST_TOP_LOGPROBS) {
    error(path, t("top_logprobs is {0}. Use 0 to 20.", top));
  } else if (top > 0 && (logprobs == null || logprobs === false)) {
    error(path, t("top_logprobs needs logprobs to be true, or Kimi answers 400."), () => [
      fix(t("Set logprobs to true"), set(["logprobs"], true)),
      removeKey(path),
    ]);
  }
}

function checkCache(request: DataObject, error: Complain): void {
  checkBreakpoint(request, [], error);
  const options = request.prompt_cache_options;
  if (!isObject(options)) return;
  for (const [key, allowed] of [
    ["mode", ["implicit"]],
    ["ttl", ["5m", "1h"]],
  ] as const) {
    const value = options[key];
    if (!isGiven(value) || isTemplate(value) || allowed.some((each) => each === value)) continue;
    error(
      ["prompt_cache_options", key],
      t("The cache's {0} cannot be {1}. Use one of: {2}.", key, showAny(value), allowed.map(show).join(", ")),
    );
  }
}

function checkBreakpoint({ prompt_cache_breakpoint: breakpoint }: DataObject, owner: Path, error: Complain): void {
  if (breakpoint == null || isHole(breakpoint)) return;
  const path = [...owner, "prompt_cache_breakpoint"];
  const message = t("Kimi answers 400 to prompt_cache_breakpoint. Remove it: caching is automatic.");
  error(path, message, () => [removeKey(path)]);
}

function checkBudget({ request, model }: RuleContext, error: Complain): void {
  const key = budgetKeyOf(request);
  const [budget, most] = [request[key], model?.maxCompletionTokens];
  if ((typeof budget !== "number" && typeof budget !== "bigint") || !model || !most || budget <= most) return;
  error([key], t("{0} is {1}, and {2} allows at most {3}. Lower it.", key, String(budget), model.id, most), () => [
    fix(t("Lower it to {0}", most), { op: "redefine", path: [key], value: most }),
  ]);
}
