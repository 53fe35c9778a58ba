/** What the model table says of an id. The extension also shows it in languages that the server does not read. */
import { t } from "@vscode/l10n";
import {
  MODELS,
  MODELS_CHECKED,
  type Model,
  type ModelTable,
  SAMPLING_FIELDS,
  findModel,
  successorOf,
} from "../../api/models";
import type { Span } from "../../source/origin";
import { code } from "./markdown";

/** No id is longer, and a line can be megabytes. */
const REACH = 100;

/** The card for the id around an offset, and where that id is. */
export function modelAt(
  text: string,
  offset: number,
  table: ModelTable = MODELS,
): { span: Span; markdown: string } | undefined {
  const from = Math.max(0, offset - REACH);
  const words = text.slice(from, offset + REACH).matchAll(/\w([\w./-]*\w)?/g);
  const match = [...words].find(({ 0: word, index }) => from + index <= offset && offset <= from + index + word.length);
  if (!match) return undefined;
  const [word] = match;
  const start = from + match.index;
  // Outside quotes, k3 is as likely to be a variable.
  if (/^\w+$/.test(word) && !/["'`]/.test(text.charAt(start - 1))) return undefined;
  const own = findModel(word, table);
  const model = own ?? (word.includes("-") ? findModel(word.slice(word.lastIndexOf("/") + 1), table) : undefined);
  if (!model) return undefined;
  const note = own ? "" : `\n\n${t("This holds for Moonshot's own API. Another host has its own prices and limits.")}`;
  return { span: { start, end: start + word.length }, markdown: modelCard(model, table) + note };
}

export function modelCard(model: Model, table: ModelTable): string {
  const facts: [string, string | undefined][] = [
    [t("Context"), model.contextTokens === undefined ? undefined : t("{0} tokens", count(model.contextTokens))],
    [t("Reply"), replyLimits(model)],
    [t("Price"), prices(model)],
    [t("Thinking"), model.status === "retired" ? undefined : thinking(model)],
    [t("Fixed"), fixedValues(model)],
  ];
  const list = facts.flatMap(([label, value]) => (value ? [`- **${label}**: ${value}`] : []));
  const source = MODELS.includes(model) ? t("As of {0}.", MODELS_CHECKED) : t("As set in kimi-lens.config.json.");
  return [`${code(model.id)} · ${standing(model, table)}`, list.join("\n"), `*${source}*`].filter(Boolean).join("\n\n");
}

/** A few words beside an id in a list. */
export function modelSummary(model: Model): string {
  if (model.status === "retired") return t("retired");
  if (model.kimiCode) return "Kimi Code";
  const price = model.usd && t("{0} in, {1} out", dollars(model.usd.input), dollars(model.usd.output));
  const remark = model.status === "retiring" ? t("retiring") : model.id === MODELS[0].id && t("recommended");
  return [remark, price].filter(Boolean).join(" · ");
}

function standing(model: Model, table: ModelTable): string {
  if (model.status === "current") {
    if (model.kimiCode) return t("A model of the Kimi Code subscription");
    return model.id === MODELS[0].id ? t("The recommended Kimi model") : t("A current Kimi model");
  }
  const state = model.status === "retired" ? t("Retired") : t("Due to retire");
  const date = model.retirement === undefined ? "" : ` (${model.retirement.replace(/[^\p{L}\p{N} .-]/gu, "")})`;
  const successor = successorOf(model, table);
  return `**${state}**${date}. ${successor ? t("Use {0}.", code(successor.id)) : ""}`.trim();
}

function replyLimits({ defaultCompletionTokens: usual, maxCompletionTokens: most }: Model): string {
  const parts = [usual && t("{0} tokens by default", count(usual)), most && t("{0} at most", count(most))];
  return parts.filter(Boolean).join(", ");
}

function prices({ usd }: Model): string | undefined {
  const [input = "", cached = "", output = ""] = usd ? [usd.input, usd.cached, usd.output].map(dollars) : [];
  return usd && t("{0} input, {1} cached, {2} output, per million tokens", input, cached, output);
}

function thinking(model: Model): string | undefined {
  if (model.thinking === undefined) return undefined;
  const mode = { optional: t("on by default"), always: t("always on"), never: t("none") }[model.thinking];
  const efforts = model.efforts?.map(code).join(", ");
  return efforts ? t("{0}; {1} takes {2}", mode, code("reasoning_effort"), efforts) : mode;
}

function fixedValues({ fixed = {} }: Model): string {
  const { temperatureWithoutThinking: calm } = fixed;
  return SAMPLING_FIELDS.flatMap((name) => {
    const value = fixed[name];
    if (value === undefined) return [];
    const shown = name === "temperature" && calm !== undefined ? t("{0} ({1} without thinking)", value, calm) : value;
    return [`${code(name)}\u00a0${shown}`];
  }).join(", ");
}

function count(tokens: number): string {
  return tokens.toLocaleString("en-US");
}

function dollars(amount: number): string {
  return `$${amount.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 4 })}`;
}
