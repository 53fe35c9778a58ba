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
import { type DataObject, Unknown, field, isList, isObject, possibleStrings } from "./data";
import { type ForeignShape, foreignShapeOf } from "./shapes";
import { thinkingSwitchOf } from "./thinking";

export interface Target {
  /** `hosted` is Kimi on another host; `foreign` is someone else's request. */
  kind: "kimi" | "hosted" | "unknown" | "foreign";
  model?: string;
  /** The table's row for the model. Only for Moonshot's own API, since other hosts have other limits. */
  row?: Model;
  /** The rows that hold at this endpoint. */
  table?: readonly Model[];
  /** Set if `model` is only one value that the code may give it. It `decides` if nothing else shows whose request it is. */
  assumed?: { decides: boolean };
  /** Something outside the body shows that it goes out as it is. */
  isSent?: boolean;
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
  const { modelTable = MODELS, url, defaultModel } = around;
  const named = request.model === undefined ? (around.models ?? []) : possibleStrings(request.model);
  const models = named.includes("") ? named.filter((id) => id !== "") : named;
  const families = models.map((id) => modelFamily(id, modelTable));
  const model = models.find((_, index) => isKimi(families[index] ?? "unrecognised"));
  const host = url === undefined ? undefined : hostOf(url);
  const atMoonshot = url !== undefined && isMoonshotUrl(url);
  const shape = foreignShapeOf(request);

  const assumed = (decides: boolean) =>
    model !== undefined && request.model instanceof Unknown ? { decides } : undefined;
  const kimi = (reason: string, byModel = false): Target => {
    const table = atMoonshot && url.includes("/coding") ? modelTable.map(atKimiCode) : modelTable;
    const id = models.length === 0 && isKimi(modelFamily(defaultModel ?? "", modelTable)) ? defaultModel : model;
    const isSent = atMoonshot || (around.sentAsChat ?? false) || (around.kimiFile ?? false) || (around.forced ?? false);
    return {
      kind: "kimi",
      model: id,
      row: findModel(id ?? "", table),
      table,
      assumed: assumed(byModel),
      isSent,
      reason,
    };
  };

  if (around.foreignClient) return foreign(t("It is sent through {0}.", around.foreignClient));
  if (shape?.distinctive && !around.sentAsChat && !around.kimiFile) return foreign(describeShape(shape));
  if (around.forced) return kimi(t('You chose "Check as Kimi".'));
  if (around.mcpTools) return kimi(t("It is a list of MCP tools."));
  if (atMoonshot && /\/anthropic|\/messages$/.test(url))
    return foreign(t("It is sent to an Anthropic-style endpoint."));
  if (atMoonshot && url.endsWith("/responses")) return foreign(t("It is sent to the Responses API."));
  if (atMoonshot) return kimi(t("It is sent to {0}.", host ?? ""));
  if (model !== undefined && host === undefined && families.every((family) => family === "kimi"))
    return kimi(reasonForModel(model), true);
  if (around.kimiFile && host === undefined && !families.includes("vendor") && !families.includes("hosted"))
    return kimi(t("The file is a *.kimi.json."));
  if (shape) return foreign(describeShape(shape));
  if (model !== undefined) {
    if (!families.every(isKimi)) return { kind: "unknown", reason: t("The model may be {0}, or another.", model) };
    return {
      kind: "hosted",
      model,
      table: modelTable,
      assumed: assumed(true),
      reason: host ? t("{0} is sent to {1}.", model, host) : t("{0} is another host's name for a Kimi model.", model),
    };
  }
  if (models[0] !== undefined) return foreign(t("The model is {0}.", excerpt(models[0])));
  if (host !== undefined) return foreign(t("It is sent to {0}.", host));
  const kimiField = kimiOnlyField(request);
  if (kimiField) return kimi(t("It uses {0}, which only Kimi has.", kimiField));
  if (around.foreignFile) return foreign(t("The file uses {0}.", around.foreignFile));
  if (defaultModel !== undefined) {
    const configured = resolveTarget({ model: defaultModel }, { modelTable });
    return { ...configured, reason: t("The config's defaultModel is {0}.", defaultModel) };
  }
  return { kind: "unknown", reason: t("It has the Chat Completions shape, and names no model or URL.") };
}

/** Kimi Code may take any other id for one of its own, so of such a row no limit and no retirement holds there. */
function atKimiCode(row: Model): Model {
  return row.kimiCode ? row : { id: row.id, status: "current", thinking: row.thinking };
}

let lastReason = { model: "", reason: "" };

/** Every line of a batch has the same model, and wording the reason costs more than the rest of the decision. */
function reasonForModel(model: string): string {
  if (lastReason.model !== model) lastReason = { model, reason: t("The model is {0}.", model) };
  return lastReason.reason;
}

function foreign(reason: string): Target {
  return { kind: "foreign", reason };
}

/** Whether the model expects `reasoning_content` on its tool-call turns. When in doubt it does: an empty one is harmless. */
export function expectsReasoning(request: DataObject, { kind, model, row }: Target): boolean {
  if (kind !== "kimi" && kind !== "hosted") return false;
  if (row?.thinking === "always" || row?.thinking === "never") return row.thinking === "always";
  return (model === undefined || thinksByDefault(model)) && thinkingSwitchOf(request, row) !== false;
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
