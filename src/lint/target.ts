/** Decides whose request this is, which decides whether the rules run. */
import { t } from "@vscode/l10n";
import { hostOf, isMoonshotUrl } from "../api/endpoints";
import {
  MODELS,
  type Model,
  type ModelFamily,
  type ModelTable,
  findModel,
  modelFamily,
  thinksByDefault,
} from "../api/models";
import { excerpt } from "../api/text";
import { type DataObject, field, isList, isObject, possibleStrings } from "./data";
import { type ForeignShape, foreignShapeOf } from "./shapes";

export interface Target {
  /** `hosted` is Kimi on another host; `foreign` is someone else's request. */
  kind: "kimi" | "hosted" | "unknown" | "foreign";
  model?: string;
  /** The table's row for the model. Only for Moonshot's own API, since other hosts have other limits. */
  row?: Model;
  /** The evidence, as a sentence. */
  reason: string;
}

/** What is known about a request from outside its body. */
export interface Surroundings {
  url?: string;
  /** The models named by the request that a bare list ends up in, or by an enclosing object. */
  models?: readonly string[];
  /** It goes through another protocol's client, such as Anthropic's or Ollama's. */
  foreignClient?: string;
  /** It certainly goes to a Chat Completions endpoint as it is, so another library's shape in it is a mistake. */
  sentAsChat?: boolean;
  /** What shows that the rest of the file is about another vendor. */
  foreignFile?: string;
  /** The file is a `*.kimi.json`. */
  kimiFile?: boolean;
  defaultModel?: string;
  /** The model table with the config's rows. By default, the built-in one. */
  modelTable?: ModelTable;
  /** It is the result of an MCP `tools/list`, which is only checked for the sake of Kimi. */
  mcpTools?: boolean;
  /** The user chose "Check as Kimi". */
  forced?: boolean;
}

export function resolveTarget(request: DataObject, around: Surroundings): Target {
  const models = (request.model === undefined ? (around.models ?? []) : possibleStrings(request.model)).filter(
    (id) => id !== "",
  );
  const { modelTable = MODELS } = around;
  const families = new Set(models.map((id) => modelFamily(id, modelTable)));
  const model = models.find((id) => isKimi(modelFamily(id, modelTable)));
  const kimi = (reason: string): Target => ({ kind: "kimi", model, row: findModel(model ?? "", modelTable), reason });
  const foreign = (reason: string): Target => ({ kind: "foreign", reason });
  const host = around.url === undefined ? undefined : hostOf(around.url);
  const atMoonshot = around.url !== undefined && isMoonshotUrl(around.url);
  const shape = foreignShapeOf(request);

  if (around.foreignClient) return foreign(t("It is sent through {0}.", around.foreignClient));
  if (shape?.distinctive && !around.sentAsChat && !around.kimiFile) return foreign(describeShape(shape));
  if (around.forced) return kimi(t('You chose "Check as Kimi".'));
  if (around.mcpTools) return kimi(t("It is a list of MCP tools."));
  if (atMoonshot && /\/anthropic|\/messages$/.test(around.url ?? ""))
    return foreign(t("It is sent to an Anthropic-style endpoint."));
  if (atMoonshot) return kimi(t("It is sent to {0}.", host ?? ""));
  if (model !== undefined && families.size === 1 && families.has("kimi") && host === undefined)
    return kimi(t("The model is {0}.", model));
  if (around.kimiFile && host === undefined && !families.has("vendor") && !families.has("hosted"))
    return kimi(t("The file is a *.kimi.json."));
  if (shape) return foreign(describeShape(shape));
  if (model !== undefined) {
    if (![...families].every(isKimi)) return { kind: "unknown", reason: t("The model may be {0}, or another.", model) };
    return {
      kind: "hosted",
      model,
      reason: host ? t("{0} is sent to {1}.", model, host) : t("{0} is another host's name for a Kimi model.", model),
    };
  }
  if (models[0] !== undefined) return foreign(t("The model is {0}.", excerpt(models[0])));
  if (host !== undefined) return foreign(t("It is sent to {0}.", host));
  const kimiField = kimiOnlyField(request);
  if (kimiField) return kimi(t("It uses {0}, which only Kimi has.", kimiField));
  if (around.foreignFile) return foreign(t("The file uses {0}.", around.foreignFile));
  if (around.defaultModel !== undefined) {
    const configured = resolveTarget({ model: around.defaultModel }, { modelTable });
    return { ...configured, reason: t("The config's defaultModel is {0}.", around.defaultModel) };
  }
  return { kind: "unknown", reason: t("It has the Chat Completions shape, and names no model or URL.") };
}

/** Whether the model expects `reasoning_content` on its tool-call turns. When in doubt it does: an empty one is harmless. */
export function expectsReasoning(request: DataObject, { kind, model, row }: Target): boolean {
  if (kind !== "kimi" && kind !== "hosted") return false;
  if (model !== undefined && !thinksByDefault(model)) return false;
  const thinking = field(request.thinking, "type");
  const switchedOff = thinking === "disabled" || (thinking === undefined && request.reasoning_effort === "none");
  return !switchedOff || row?.thinking === "always";
}

export function isKimi(family: ModelFamily): boolean {
  return family === "kimi" || family === "hosted";
}

function describeShape({ owner }: ForeignShape): string {
  return owner === "other"
    ? t("Its messages are not in the Chat Completions shape.")
    : t("It is in the {0} format.", owner);
}

function kimiOnlyField(request: DataObject): string | undefined {
  const messages = isList(request.messages) ? request.messages.filter(isObject) : [];
  const tools = isList(request.tools) ? request.tools.filter(isObject) : [];
  if (messages.some((message) => message.partial === true)) return "partial";
  if (messages.some((message) => message.role === "system" && isList(message.tools))) return "messages[].tools";
  if (isObject(request.thinking) && request.thinking.keep !== undefined) return "thinking.keep";
  return tools.some((tool) => field(tool.function, "name") === "$web_search") ? "$web_search" : undefined;
}
