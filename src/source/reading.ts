/** What a reader makes of a text. */
import type { DataObject, Path } from "../lint/data";
import type { Subject } from "../lint/rule";
import type { Origin, Span } from "./origin";

export interface SourceRequest extends Subject {
  /** The request with nothing assumed about its unknowns. This is what a session would send. */
  body: DataObject;
  span(): Span;
  origin(path: Path): Origin | undefined;
}

export interface SyntaxFault {
  offset: number;
  message: string;
}

export interface Reading {
  requests: SourceRequest[];
  syntaxFaults: SyntaxFault[];
  /** In text order. */
  comments(): Span[];
}
