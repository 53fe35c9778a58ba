/** IPython's own syntax, which is no Python. It is painted over, character for character, so that no offset moves. */
import { lastAtOrBefore } from "../offsets";

/** These run the rest of their cell as Python. */
const PYTHON_CELL_MAGIC = /^\s*%%(time|timeit|capture|prun|debug|python3?|writefile +(-a +)?\S+\.py)(\s|$)/;
const TIMED_STATEMENT = /^([ \t]*)(%time[ \t]+)(?=\w)/gm;
/** A magic, a shell command, either of them after `name =`, or a call for help. A backslash continues the line. */
const MAGIC =
  /^([ \t]*(?:[\w.]+(?:, *[\w.]+)* *= *)?)((?:%%?[a-z]|!(?!=))(?:[^\n]*\\\r?\n)*[^\r\n]*|\?\??[\w.]+(?=[ \t\r]*$)|[\w.]+\?\??(?=[ \t\r]*$)|(?:pip|conda) install [^\r\n]*)/gim;

const LONG_STRING = /("""|''')[^]*?\1/g;

export function withoutMagics(cell: string): string {
  if (/^\s*%%/.test(cell) && !PYTHON_CELL_MAGIC.test(cell)) return blank(cell);
  // A line of a prompt or a query may begin like a magic, and may hold the quotes that close it.
  const bounds = [...cell.matchAll(LONG_STRING)].flatMap(({ 0: string, index }) => [index + 1, index + string.length]);
  const paint = (stand: string) => (all: string, before: string, magic: string, offset: number) =>
    lastAtOrBefore(bounds, offset) % 2 === 0 ? all : before + stand + blank(magic.slice(stand.length));
  // A name stands in for each, since a block cannot be empty and what a magic returns is unknown.
  return cell.replace(TIMED_STATEMENT, paint("_;")).replace(MAGIC, paint("_"));
}

function blank(text: string): string {
  return text.replace(/[^\r\n]/g, " ");
}
