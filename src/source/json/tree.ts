/** JSON with comments and errors, read into data with the origin of every value. */
import { t } from "@vscode/l10n";
import { printParseErrorCode } from "jsonc-parser";
import { exactNumber, tryParse } from "../../api/json";
import { excerpt } from "../../api/text";
import { type Data, Gap, UNKNOWN_KEYS, Unknown, isList, isObject } from "../../lint/data";
import { checkNesting } from "../limits";
import { type Container, type Origin, type Span, addEntry } from "../origin";
import type { SyntaxFault } from "../reading";
import { maskKeys } from "../secrets";
import { LazyOrigin } from "./lazy-origin";
import { visitAround } from "./outline";
import { type Part, checkDepth, joined } from "./parts";

export interface JsonTree {
  data: Data;
  origin: Origin;
  comments: Span[];
  syntaxFaults: SyntaxFault[];
  /** The outermost lists and objects that hold no error, in text order. */
  parts: Part[];
  /** The known parts past the place where the parser gave up. */
  unreached: Part[];
}

export interface TreeOptions {
  /** Rounds integers above 2^53, as `JSON.parse` does. */
  rounds?: boolean;
  /** These are taken as they are, with no report of the comments in them. It may throw a `SwallowedPart`. */
  known?: readonly Part[];
}

/** Text that is no JSON at all has one in every word. */
const MOST_FAULTS = 1000;

interface OpenList {
  items: (Data | Gap)[];
  origins: Origin[];
}

interface OpenObject {
  members: Map<string, Data>;
  origins: Map<string, Origin>;
  key?: { name: string; span: Span };
}

type Open = { start: number; container: Container; lists: OpenList[]; firstPart: number } & (OpenList | OpenObject);

/**
 * Around a syntax error the parser's recovery is a guess. So an object that holds one has only defaults,
 * and a list has a gap wherever an item could have been lost.
 */
export function readJsonTree(text: string, { rounds, known = [] }: TreeOptions = {}): JsonTree {
  const tree: JsonTree = {
    data: null,
    origin: { span: { start: 0, end: text.length } },
    comments: [],
    syntaxFaults: [],
    parts: [],
    unreached: [],
  };
  const stack: Open[] = [];
  let rootList: OpenList | undefined;
  let lastFault: number | undefined;

  function addGap({ items, origins }: OpenList, offset: number): void {
    if (items.at(-1) instanceof Gap) return;
    items.push(new Gap(""));
    origins.push({ span: { start: offset, end: offset } });
  }

  function add(data: Data, origin: Origin): void {
    const parent = stack.at(-1);
    if (!parent) {
      Object.assign(tree, { data, origin });
    } else if ("items" in parent) {
      origin.entry = addEntry(parent.container, origin.span);
      parent.items.push(data);
      parent.origins.push(origin);
    } else if (parent.key) {
      const { name, span } = parent.key;
      origin.key = span;
      origin.entry = addEntry(parent.container, { start: span.start, end: origin.span.end });
      origin.overrides = parent.origins.get(name);
      parent.members.set(name, data);
      parent.origins.set(name, origin);
      parent.key = undefined;
    }
  }

  function addList(list: OpenList, span: Span): void {
    const parent = stack.at(-1);
    if (parent) parent.lists.push(list);
    else rootList = list;
    add(list.items, { span, children: list.origins });
  }

  function addKnown(part: Part): void {
    const { start, brackets, data } = part;
    checkDepth(data, brackets.length, stack.length + 1);
    tree.parts.push(part);
    const origin = new LazyOrigin(text, start, brackets, data);
    if (isList(data)) addList({ items: [...data], origins: origin.inOrder() }, origin.span);
    else add(data, origin);
  }

  function valueOf(scanned: Data, { start, end }: Span): Data {
    if (typeof scanned === "number") return rounds ? scanned : exactNumber(text.slice(start, end));
    // The parser's strings are slices, which would keep something of every version of the text alive.
    return known.length > 0 ? ((tryParse(text.slice(start, end)) as Data | undefined) ?? scanned) : scanned;
  }

  function open(start: number, kind: "list" | "object"): void {
    const contents = kind === "list" ? { items: [], origins: [] } : { members: new Map(), origins: new Map() };
    stack.push({
      start,
      container: { kind, entries: [], damaged: false },
      lists: [],
      firstPart: tree.parts.length,
      ...contents,
    });
    checkNesting(stack.length);
  }

  function close(offset: number, length: number): void {
    const closed = stack.pop();
    if (!closed) return;
    const span = { start: closed.start, end: offset + length };
    const { container } = closed;
    const parent = stack.at(-1);
    // At the end of the text, the parser closes whatever is open before it reports the missing bracket.
    container.damaged ||= offset >= text.length;
    if (container.damaged && parent) parent.container.damaged = true;
    // A stray bracket ends a list early, and the error shows only in what holds the list.
    if (container.damaged) for (const list of closed.lists) addGap(list, offset);
    let data: Data;
    if ("items" in closed) {
      if (text[offset] !== "]") addGap(closed, offset);
      addList(closed, span);
      // An error further on may still add a gap to the list in the tree.
      data = [...closed.items];
    } else {
      data = container.damaged ? withOnlyDefaults(closed) : Object.fromEntries(closed.members);
      add(data, { span, literal: container, children: closed.origins });
    }
    if (!container.damaged) tree.parts.push(joined(span, data, tree.parts.splice(closed.firstPart)));
    if (container.damaged && parent && "items" in parent) addGap(parent, offset);
  }

  tree.unreached = visitAround(text, known, {
    onPart: addKnown,
    onObjectBegin: (offset) => open(offset, "object"),
    onArrayBegin: (offset) => open(offset, "list"),
    onObjectEnd: close,
    onArrayEnd: close,
    onObjectProperty(name, start, length) {
      const parent = stack.at(-1);
      if (parent && "members" in parent) parent.key = { name, span: { start, end: start + length } };
    },
    onLiteralValue(value: Data, start, length) {
      const span = { start, end: start + length };
      const parent = stack.at(-1);
      // The parser hands over a string even when it has just complained about it.
      const broken = lastFault === start && parent && "items" in parent;
      add(broken ? new Unknown("") : valueOf(value, span), { span });
    },
    onComment: (start, length) => tree.comments.push({ start, end: start + length }),
    onError(code, offset, length) {
      lastFault = offset;
      if (tree.syntaxFaults.length < MOST_FAULTS)
        tree.syntaxFaults.push({
          offset,
          message: describe(printParseErrorCode(code), text.slice(offset, offset + length)),
          certain: true,
        });
      const inner = stack.at(-1);
      if (inner) inner.container.damaged = true;
      const list = inner ? "items" in inner && inner : rootList;
      if (!list) return;
      // A stray brace ends an object early, and the error shows only after it.
      const mayFollowCutItem = offset < text.length && isObject(list.items.at(-1));
      if (mayFollowCutItem) list.items[list.items.length - 1] = new Gap("");
      addGap(list, offset);
    },
  });
  return tree;
}

function withOnlyDefaults({ members, origins }: OpenObject): Data {
  for (const [key, origin] of origins) origins.set(key, { span: origin.span, key: origin.key, children: [origin] });
  return {
    ...Object.fromEntries([...members].map(([key, value]) => [key, new Unknown("", [value])])),
    [UNKNOWN_KEYS]: "",
  };
}

function describe(code: string, token: string): string {
  switch (code) {
    case "CommaExpected":
      return t("a comma is missing");
    case "ColonExpected":
      return t("a colon is missing");
    case "ValueExpected":
      return t("a value is missing");
    case "PropertyNameExpected":
      return t("a key in double quotes is missing");
    case "CloseBraceExpected":
      return t("a closing brace is missing");
    case "CloseBracketExpected":
      return t("a closing bracket is missing");
    case "EndOfFileExpected":
      return t("more text follows the end of the document");
    case "UnexpectedEndOfString":
      return t("a string is not closed");
    case "UnexpectedEndOfComment":
      return t("a comment is not closed");
    case "InvalidCharacter":
      return t("a string holds a control character, such as a tab, that is not escaped");
    case "InvalidEscapeCharacter":
    case "InvalidUnicode":
      return t("a string holds a backslash that begins no valid escape");
    default:
      // A space or a quote that only looks like JSON's is invisible in a message.
      return /^[!-~]/.test(token)
        ? t("{0} is no JSON value or punctuation", excerpt(maskKeys(token), 20))
        : t("the character U+{0} is no JSON value or punctuation", codeOf(token));
  }
}

function codeOf(character: string): string {
  return (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
}
