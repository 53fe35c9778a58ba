/** A value as `print` or `console.log` shows it, read by the reader of that language. */
import type { Node } from "@vscode/tree-sitter-wasm";
import { type Data, isFullyKnown, isList, isObject } from "../../lint/data";
import { applyEdits } from "../apply-fixes";
import type { CodeParser } from "../code/parser";
import { readCode } from "../code/read";
import { mayHoldRequest } from "../languages";
import type { TextEdit } from "../write/entries";

export interface Printed {
  length: number;
  /** Undefined if some of it is not written out, as with a variable or `[Object]`. Null if it cannot hold a request. */
  data: Data | undefined;
}

const LITERALS = ["dictionary", "list", "object", "array", "string"];
/** After an assignment, a brace opens an object and not a block. */
const LEAD = "x = ";
const OMITTED = /<openai\.(Omit|NotGiven) object at 0x[\da-f]+>/gi;
/** Stands for a field that the SDK leaves out of the request. */
const ABSENT = "\u0000absent";

/** Reads the literal with which the text begins. */
export function readPrinted(text: string, parser: CodeParser): Printed | undefined {
  const found = literalAtStart(text, parser);
  if (!found) return undefined;
  const { literal, source } = found;
  const length = literal.endIndex - LEAD.length;
  if (!mayHoldRequest(literal.text)) return { length, data: null };
  const edits = parser.language === "python" ? objectsAsDicts(literal) : [];
  const value = applyEdits(source.slice(0, literal.endIndex), edits).slice(LEAD.length);
  // The reader only reports data that looks like a request, so the value travels in one.
  const { requests } = readCode(`send({"model": "", "messages": [], "printed": ${value}})`, parser, {}, {});
  const data = requests.find(({ body }) => body.printed !== undefined)?.body.printed;
  return { length, data: data !== undefined && isFullyKnown(data) ? withoutAbsent(data) : undefined };
}

/** Parses ever more of the text, since a long log may follow a short value. */
function literalAtStart(text: string, parser: CodeParser): { literal: Node; source: string } | undefined {
  for (let length = text.indexOf("\n") + 1 || text.length; ; length = 1024 + 4 * length) {
    const source = LEAD + text.slice(0, length).replace(OMITTED, ({ length }) => "NOT_GIVEN".padEnd(length));
    let literal: Node | null = parser.parse(source).rootNode.descendantForIndex(LEAD.length, LEAD.length + 1);
    while (literal && !LITERALS.includes(literal.type)) literal = literal.parent;
    if (literal?.startIndex === LEAD.length && !literal.hasError) return { literal, source };
    if (length >= text.length) return undefined;
  }
}

/** A reply that was appended to the history prints as `ChatCompletionMessage(role='assistant', refusal=None, …)`. */
function objectsAsDicts(literal: Node): TextEdit[] {
  const replace = (node: Node, text: string) => [{ start: node.startIndex, end: node.endIndex, text }];
  return literal.descendantsOfType(["identifier", "none"]).flatMap((node) => {
    if (!node) return [];
    const isUnset = node.type === "none" ? node.parent?.type === "keyword_argument" : node.text === "NOT_GIVEN";
    if (isUnset) return replace(node, JSON.stringify(ABSENT));
    return node.parent?.type === "call" && /^[A-Z]/.test(node.text) ? replace(node, "dict") : [];
  });
}

function withoutAbsent(data: Data): Data {
  if (isList(data)) return data.map((item) => withoutAbsent(item as Data));
  if (!isObject(data)) return data;
  return Object.fromEntries(
    Object.entries(data).flatMap(([key, value]) =>
      value === undefined || value === ABSENT ? [] : [[key, withoutAbsent(value)]],
    ),
  );
}
