/** A text inside another: a line of JSON Lines, JSON in a string, the code of a notebook. It is analysed on its own. */
import type { Analysis, Problem } from "./analysis";
import type { Origin, Span } from "./origin";
import type { TextEdit } from "./write/entries";
import type { WrittenFix } from "./write/write-fix";

/** The way from the inner text to the outer one. */
export interface Embedding {
  span(inner: Span): Span;
  /** Undefined if the edit cannot be made in the outer text. */
  edit(inner: TextEdit): TextEdit | undefined;
}

export type Lifted = Pick<Analysis, "requests" | "problems" | "syntaxFaults" | "comments">;

export function shiftedBy(offset: number): Embedding {
  const span = ({ start, end }: Span) => ({ start: start + offset, end: end + offset });
  return { span, edit: (edit) => ({ ...span(edit), text: edit.text }) };
}

/** What the analysis of an inner text says about the outer one. */
export function lift(analysis: Analysis, embedding: Embedding): Lifted {
  const span = (inner: Span) => embedding.span(inner);
  // The findings of one run share their edits, which are mapped once.
  const mapped = new Map<TextEdit[], WrittenFix | undefined>();
  const liftOnce = (fix: WrittenFix) => {
    if (!mapped.has(fix.edits)) mapped.set(fix.edits, liftFix(fix, embedding));
    const outer = mapped.get(fix.edits);
    return outer ? [{ ...outer, preferred: fix.preferred }] : [];
  };
  return {
    requests: analysis.requests.map((source) => ({
      ...source,
      span: () => span(source.span()),
      origin: (path) => liftOrigin(source.origin(path), span),
    })),
    problems: analysis.problems.map((problem): Problem => ({
      ...problem,
      span: span(problem.span),
      related: problem.related.map((other) => ({ ...other, span: span(other.span) })),
      fixes: () => problem.fixes().flatMap(liftOnce),
      inner: { analysis, problem, embedding },
    })),
    syntaxFaults: analysis.syntaxFaults.map((fault) => ({
      ...fault,
      offset: span({ start: fault.offset, end: fault.offset }).start,
    })),
    comments: () => analysis.comments().map(span),
  };
}

export function liftFix(fix: WrittenFix, embedding: Embedding): WrittenFix | undefined {
  const edits = fix.edits.map((edit) => embedding.edit(edit));
  return edits.every((edit) => edit !== undefined)
    ? { ...fix, edits, anchors: fix.anchors.map((anchor) => embedding.span(anchor)) }
    : undefined;
}

/** Only its places. Fixes are written in the inner text. */
function liftOrigin(origin: Origin | undefined, span: (inner: Span) => Span): Origin | undefined {
  return (
    origin && {
      span: span(origin.span),
      key: origin.key && span(origin.key),
      definition: origin.definition && span(origin.definition),
    }
  );
}
