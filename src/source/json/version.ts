/** One version of a JSON text, read on its own or with the help of the version before it. */
import { sharedEnds } from "../../api/text";
import type { Data, Path } from "../../lint/data";
import { type Origin, type Span, originAt } from "../origin";
import type { SyntaxFault } from "../reading";
import { LazyOrigin } from "./lazy-origin";
import { SwallowedPart } from "./outline";
import { type Part, partsOutside, spansOutside, spansWithin, takenApart } from "./parts";
import { editedWithin, parseStrict, wholePart } from "./strict";
import { type JsonTree, readJsonTree } from "./tree";

export interface JsonVersion {
  text: string;
  data: Data;
  comments: Span[];
  syntaxFaults: SyntaxFault[];
  originOf: (path: Path) => Origin | undefined;
  /** For the next version. Both go on past the place where the parser gave up. */
  parts: () => readonly Part[];
  allComments: Span[];
}

/** `JSON.parse` reads a whole text in the time that the tolerant parser takes for this share of it. */
const MOST_TO_REREAD = 0.2;
/** How many parts are taken apart each time that one is swallowed. After that, none is trusted. */
const RETREATS = [1, 1, 1, 4, 16, 64, 256];

export function readVersion(text: string): JsonVersion {
  return readStrict(text) ?? fromTree(text, readJsonTree(text, { rounds: true }));
}

/** Keeps integers above 2^53 whole. */
export function readExactVersion(text: string): JsonVersion {
  return fromTree(text, readJsonTree(text));
}

/** Gives what `readVersion` would, but shares the lists and objects that the edit has not touched. */
export function readNextVersion(last: JsonVersion, text: string): JsonVersion {
  if (text === last.text) return last;
  const { head, tail } = sharedEnds(last.text, text);
  const change = { start: head, end: last.text.length - tail, growth: text.length - last.text.length };
  const [root] = last.parts();
  const edited = root && last.syntaxFaults.length === 0 ? editedWithin(root, last.text, text, change) : undefined;
  if (edited) return intact(text, edited.root.data, spansOutside(edited.replaced, last.allComments), () => edited.root);

  const known = partsOutside(change, last.text, last.parts());
  const unread = known.reduce((left, { start, end }) => left - (end - start), text.length);
  const strict = unread > text.length * MOST_TO_REREAD ? readStrict(text) : undefined;
  return strict ?? readAround(text, known, spansOutside(change, last.allComments));
}

function fromTree(text: string, tree: JsonTree, commentsInKnown: Span[] = []): JsonVersion {
  const { data, origin, syntaxFaults, parts, unreached } = tree;
  const allComments = tree.comments.concat(commentsInKnown).sort((a, b) => a.start - b.start);
  const reach = unreached[0]?.start ?? Infinity;
  return {
    text,
    data,
    comments: allComments.filter(({ start }) => start < reach),
    allComments,
    syntaxFaults,
    originOf: (path) => originAt(origin, path),
    parts: () => parts.concat(unreached),
  };
}

function readStrict(text: string): JsonVersion | undefined {
  const data = parseStrict(text);
  return data === undefined ? undefined : intact(text, data, [], () => wholePart(text, data));
}

function intact(text: string, data: Data, comments: Span[], findRoot: () => Part | undefined): JsonVersion {
  let root: Part | undefined;
  let origin: LazyOrigin | undefined;
  return {
    text,
    data,
    comments,
    allComments: comments,
    syntaxFaults: [],
    originOf(path) {
      root ??= findRoot();
      if (root) return (origin ??= new LazyOrigin(text, root.start, root.brackets, data)).at(path);
      return path.length > 0 ? undefined : { span: { start: text.search(/\S/), end: text.trimEnd().length } };
    },
    parts() {
      root ??= findRoot();
      return root ? [root] : [];
    },
  };
}

function readAround(text: string, parts: readonly Part[], earlierComments: Span[]): JsonVersion {
  let known = parts;
  for (const count of RETREATS) {
    try {
      const tree = readJsonTree(text, { rounds: true, known });
      return fromTree(text, tree, spansWithin(known, earlierComments));
    } catch (error) {
      if (!(error instanceof SwallowedPart)) throw error;
      const pieces = known.slice(error.index, error.index + count).flatMap((part) => takenApart(text, part));
      known = known.slice(0, error.index).concat(pieces, known.slice(error.index + count));
    }
  }
  return readVersion(text);
}
