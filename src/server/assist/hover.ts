import { type Definition, type DefinitionLink, type Hover, MarkupKind, type Position } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import type { Config } from "../../source/config";
import type { Checked } from "../checker";
import { rangeIn } from "../text-map";
import { linkAt } from "./links";
import { modelAt } from "./model-card";

export function hoverAt(checked: Checked, config: Config, document: TextDocument, position: Position): Hover | null {
  const model = modelAt(document.getText(), document.offsetAt(position), config.modelTable);
  if (model)
    return { contents: { kind: MarkupKind.Markdown, value: model.markdown }, range: rangeIn(document, model.span) };
  const { analysis, map } = checked;
  const link = analysis && linkAt(analysis, map.offset(document, position));
  if (!link?.description) return null;
  return { contents: { kind: MarkupKind.Markdown, value: link.description }, range: map.location(link.from).range };
}

/** With links, the editor underlines the whole id, and not just the word of it that is under the mouse. */
export function definitionAt(
  { analysis, map }: Checked,
  document: TextDocument,
  position: Position,
  asLink: boolean,
): Definition | DefinitionLink[] | null {
  const link = analysis && linkAt(analysis, map.offset(document, position));
  if (!link) return null;
  const { uri, range } = map.location(link.to);
  if (!asLink) return [{ uri, range }];
  const originSelectionRange = map.location(link.from).range;
  return [{ originSelectionRange, targetUri: uri, targetRange: range, targetSelectionRange: range }];
}
