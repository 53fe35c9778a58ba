/** What a name in a request refers to: a result to its call, and a call or a forced choice to its tool. */
import { t } from "@vscode/l10n";
import { excerpt } from "../../api/text";
import { type Call, callPath, functionField, messagePath } from "../../lint/chain/model";
import { readChain } from "../../lint/chain/read";
import { type Data, type Path, Unknown, field, identityOf, isList, valueAt } from "../../lint/data";
import { declaredTools } from "../../lint/tools";
import type { Analysis } from "../../source/analysis";
import { type Span, contains } from "../../source/origin";
import type { SourceRequest } from "../../source/reading";
import { code } from "./markdown";

export interface Link {
  from: Span;
  to: Span;
  /** Markdown. */
  description: string;
}

export function linkAt({ requests, options }: Analysis, offset: number): Link | undefined {
  const cursor = { start: offset, end: offset };
  for (const source of requests) {
    // In code, a request's messages may be written anywhere.
    if (source.target.kind === "foreign" || !(options.parser || contains(source.span(), cursor))) continue;
    const link = linkIn(source, cursor);
    if (link) return link;
  }
  return undefined;
}

/** The call as one would write it in code. */
export function signatureOf(call: Call): string {
  return `${plainText(functionField(call, "name"))}(${excerpt(plainText(functionField(call, "arguments")), 200)})`;
}

function linkIn(source: SourceRequest, cursor: Span): Link | undefined {
  const { request } = source;
  const under = (path: Path) => {
    const origin = source.origin(path);
    return origin && contains(origin.entry?.span ?? origin.span, cursor) ? origin.span : undefined;
  };
  const link = (from: Span | undefined, path: Path, description: string) => {
    const to = from && source.origin(path)?.span;
    return from && to && { from, to, description };
  };
  const toTool = (namePath: Path) => {
    const from = under(namePath);
    const name = from && (valueAt(request, namePath) as Data | undefined);
    const tool = name != null && declaredTools(request).find((each) => identityOf(each.name) === identityOf(name));
    if (!tool) return undefined;
    const purpose = field(field(valueAt(request, tool.path), "function"), "description");
    return link(from, tool.namePath, typeof purpose === "string" && purpose ? code(excerpt(purpose, 300)) : "");
  };

  // Looking inside a message costs a parse in JSON, so only the one around the cursor is opened.
  const mayHold = (position: number) => {
    const origin = source.origin(["messages", position]);
    return (
      origin !== undefined && (origin.entry?.code !== undefined || contains(origin.definition ?? origin.span, cursor))
    );
  };
  const chain = isList(request.messages) ? readChain(source) : undefined;
  for (const result of chain?.results.filter(({ position }) => mayHold(position)) ?? []) {
    const call = result.duplicateOf?.call ?? (result.fate === "wrong-id" ? undefined : result.call);
    const from = under(messagePath(result, "tool_call_id"));
    const found = call && from && link(from, callPath(call, "id"), t("Answers {0}", code(signatureOf(call))));
    const other = found ?? toTool(messagePath(result, "name"));
    if (other) return other;
  }
  for (const call of chain?.calls.filter(({ turn }) => mayHold(turn.position)) ?? []) {
    const found = toTool(callPath(call, "function", "name"));
    if (found) return found;
  }
  return toTool(["tool_choice", "function", "name"]);
}

function plainText(value: Data | undefined): string {
  return typeof value === "string" ? value : value instanceof Unknown ? value.expression : "…";
}
