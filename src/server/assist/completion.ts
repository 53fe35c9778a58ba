/** Completion of model ids, of the ids of pending calls, and of rule ids in an ignore comment. */
import {
  type CompletionItem,
  CompletionItemKind,
  CompletionItemTag,
  MarkupKind,
  type Position,
  type Range,
} from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { MODELS, usableModels } from "../../api/models";
import type { Call } from "../../lint/chain/model";
import { readChain } from "../../lint/chain/read";
import { Unknown, field, isList } from "../../lint/data";
import { type Analysis, analyze } from "../../source/analysis";
import { applyEdits } from "../../source/apply-fixes";
import { ALL_RULES } from "../../source/catalogue";
import { CONFIG_FILE, type Config } from "../../source/config";
import { isKimiFile } from "../../source/languages";
import type { Span } from "../../source/origin";
import type { Checker } from "../checker";
import { signatureOf } from "./links";
import { modelCard, modelSummary } from "./model-card";

const REACH = 200;
/** Each ends at the cursor, in the opening quote, if there is one, and what is typed after it. */
const CALL_ID = /\btool_call_id["']?\s*[:=]\s*(?:(["'`])([^"'`]*))?$/;
const MODEL =
  /model(?:_?(?:id|name))?["']?\s*(?::\s*(?:str|string)\s*=|[:=,]|\]?\s*(?:=|\?\?|\|\|)|\)\s*or)\s*(["'`])([\w./-]*)$/i;
const MODEL_IN_JSON = /"(?:model|defaultModel|extends|successor)"\s*:\s*(?:(")([\w./-]*))?$/;
const IGNORED_RULE = /kimi-lens-ignore(?:-file)?(?:[ \t,]+[a-z-]+)*[ \t,]+([a-z-]*)$/;
/** It stands in for the id that is being typed, so that its message can be found in the data. */
const MARKER = "kimi-lens:cursor";

/** A value that is being typed. The range covers it with its quotes. */
interface Slot {
  range: Range;
  quote: string;
  typed: string;
}

export async function completionsAt(
  checker: Checker,
  document: TextDocument,
  { line, character }: Position,
): Promise<CompletionItem[]> {
  const between = (from: number, to: number): Range => ({
    start: { line, character: Math.max(0, character + from) },
    end: { line, character: character + to },
  });
  const [before, after] = [document.getText(between(-REACH, 0)), document.getText(between(0, REACH))];
  const slotOf = (pattern: RegExp): Slot | undefined => {
    const [matched, quote = "", typed = ""] = pattern.exec(before) ?? [];
    if (matched === undefined) return undefined;
    // Without its closing quote, the rest of the line is no part of the value.
    const rest = quote && (new RegExp(`^[^\\s,"'\`]*${quote}`).exec(after)?.[0] ?? "");
    return { range: between(-(quote + typed).length, rest.length), quote: quote || '"', typed };
  };

  const rule = IGNORED_RULE.exec(before)?.[1];
  if (rule !== undefined) return ruleItems(between(-rule.length, 0));

  const isOwnFile = isKimiFile(document.uri) || document.uri.endsWith(`/${CONFIG_FILE}`);
  const model = slotOf(isOwnFile ? MODEL_IN_JSON : MODEL);
  if (model) {
    const config = checker.configOf(document.uri);
    const mayBeKimi = config.defaultModel !== undefined || /^(k|moon)/.test(model.typed);
    return isOwnFile || mayBeKimi || /kimi|moonshot/i.test(document.getText()) ? modelItems(model, config) : [];
  }

  const id = slotOf(CALL_ID);
  const checked = id && (await checker.current(document.uri));
  if (!id || !checked?.analysis) return [];
  return pendingCalls(checked.analysis, checked.map.span(document, id.range)).flatMap((call, rank) =>
    callItem(call, id, rank),
  );
}

function ruleItems(range: Range): CompletionItem[] {
  return ALL_RULES.map((rule) => ({
    label: rule.id,
    kind: CompletionItemKind.EnumMember,
    detail: rule.summary(),
    textEdit: { range, newText: rule.id },
  }));
}

function modelItems(slot: Slot, { modelTable = MODELS }: Config): CompletionItem[] {
  return usableModels(modelTable).map((model, rank) => ({
    ...valueItem(slot, model.id, quoted(model.id, slot), rank),
    labelDetails: { description: modelSummary(model) },
    documentation: { kind: MarkupKind.Markdown, value: modelCard(model, modelTable) },
    tags: model.status === "retiring" ? [CompletionItemTag.Deprecated] : undefined,
  }));
}

function callItem(call: Call, slot: Slot, rank: number): CompletionItem[] {
  const { id } = call;
  // An id that only the running program knows is given as the expression that holds it.
  const [label, written] =
    typeof id === "string" ? [id, quoted(id, slot)] : id instanceof Unknown ? [id.expression, id.expression] : [];
  if (!label || !written) return [];
  const detail = signatureOf(call);
  return [{ ...valueItem(slot, label, written, rank), detail, labelDetails: { description: detail } }];
}

function valueItem({ range, quote }: Slot, label: string, newText: string, rank: number): CompletionItem {
  return {
    label,
    kind: CompletionItemKind.Value,
    // The editor matches what it replaces, which begins with the quote.
    filterText: quote + label + quote,
    sortText: `\0${String(rank).padStart(4, "0")}`,
    textEdit: { range, newText },
  };
}

function quoted(value: string, { quote }: Slot): string {
  return /['`$"\\]|\p{Cc}/u.test(value) ? JSON.stringify(value) : quote + value + quote;
}

/** The calls of the turn before the cursor that no other result answers. */
function pendingCalls({ text, options }: Analysis, span: Span): Call[] {
  // The member may be followed by another without a comma as yet, or its message may still be open.
  for (const ending of ["", ",", "}", "},"]) {
    const { requests } = analyze(applyEdits(text, [{ ...span, text: `"${MARKER}"${ending}` }]), options);
    for (const source of requests) {
      const { messages } = source.request;
      if (!isList(messages) || source.target.kind === "foreign") continue;
      const position = messages.findIndex((message) => field(message, "tool_call_id") === MARKER);
      if (position < 0) continue;
      // Its role may not be written yet.
      const request = { ...source.request, messages: messages.with(position, { role: "tool", tool_call_id: MARKER }) };
      const own = readChain({ ...source, request }).results.find((result) => result.position === position);
      return own?.turn.calls.filter(({ result }) => !result || result === own || result.fate === "wrong-id") ?? [];
    }
  }
  return [];
}
