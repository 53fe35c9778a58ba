/** The text edits that add one result to a request file's `lens.tools`. Nothing that the file has is taken out. */
import { t } from "@vscode/l10n";
import { tryParse } from "../../api/json";
import { readJsonTree } from "../../source/json/tree";
import { type Origin, originAt } from "../../source/origin";
import { EntryEditor, type TextEdit } from "../../source/write/entries";
import { Layout } from "../../source/write/layout";
import { type Printable, Verbatim, print, printMember, styleOf } from "../../source/write/print";

/** A second result for one tool joins the first, to be given in turn. Throws if the file has no place for it. */
export function editsToSaveResult(text: string, tool: string, content: string): TextEdit[] {
  const { origin: root, comments, syntaxFaults } = readJsonTree(text);
  if (syntaxFaults.length > 0) throw new Error(t("The file is not valid JSON at the moment."));
  if (!originAt(root, ["messages"])) throw new Error(t("Only a file that is one whole request can hold lens.tools."));
  const layout = new Layout(text, comments);
  const path = ["lens", "tools", tool];
  const value = asWritten(content);

  let owner = root;
  for (const [depth, key] of path.entries()) {
    const child = originAt(owner, [key]);
    if (!child) {
      const member = path
        .slice(depth + 1)
        .reduceRight<Printable>((inner, name) => ({ [name]: inner }), { result: value });
      return append(layout, owner, key, member);
    }
    if (!child.literal) throw new Error(t("{0} must be {1}.", path.slice(0, depth + 1).join("."), t("an object")));
    owner = child;
  }

  if (originAt(owner, ["command"])) throw new Error(t("lens.tools already has a command for {0}.", tool));
  const [one, many] = [originAt(owner, ["result"]), originAt(owner, ["results"])];
  if (many && text[many.span.start] !== "[")
    throw new Error(t("{0} must be {1}.", `${path.join(".")}.results`, t("an array")));
  if (many) return append(layout, many, undefined, value);
  if (!one?.key) return append(layout, owner, "result", value);
  const { start, end } = one.span;
  return [
    { ...one.key, text: '"results"' },
    { start, end: start, text: "[" },
    { start: end, end, text: `, ${print(value, styleOf(layout, one.span, "json", false), "")}]` },
  ];
}

/** An object or a list is kept as it was typed, so that no number is rounded. */
function asWritten(content: string): Printable {
  const parsed = tryParse(content);
  return typeof parsed === "object" && parsed !== null
    ? new Verbatim(content.trim().replace(/\s*[\r\n]\s*/g, " "))
    : content;
}

/** To an object under `key`, or else to a list. */
function append(layout: Layout, owner: Origin, key: string | undefined, value: Printable): TextEdit[] {
  const last = owner.literal ? owner.literal.entries.at(-1) : (owner.children as readonly Origin[]).at(-1)?.entry;
  const ownLine = last !== undefined && layout.lineStartBefore(last.span.start) !== undefined;
  const style = {
    ...styleOf(layout, owner.span, "json", ownLine),
    shape: ownLine ? "fitted" : "inline",
    padding: " ",
  } as const;
  const indent = layout.indentAt((last ?? owner).span.start);
  const text = key === undefined ? print(value, style, indent) : printMember(key, value, style, indent);
  if (!last) {
    const inside = owner.span.start + 1;
    return [{ start: inside, end: inside, text: key === undefined ? text : ` ${text} ` }];
  }
  const editor = new EntryEditor(layout);
  editor.add(last, "after", [{ text }]);
  return editor.textEdits();
}
