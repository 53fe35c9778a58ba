/** IPython's own syntax, which is no Python. It is painted over, character for character, so that no offset moves. */

/** These run the rest of their cell as Python. */
const PYTHON_CELL_MAGIC = /^\s*%%(time|timeit|capture|prun|debug|python3?|writefile +(-a +)?\S+\.py)(\s|$)/;
const TIMED_STATEMENT = /^([ \t]*)(%time[ \t]+)(?=\w)/gm;
/** A magic, a shell command, either of them after `name =`, or a call for help. A backslash continues the line. */
const MAGIC =
  /^([ \t]*(?:[\w.]+(?:, *[\w.]+)* *= *)?)((?:%%?[a-z]|!(?!=))(?:[^\n]*\\\r?\n)*[^\r\n]*|\?\??[\w.]+(?=[ \t\r]*$)|[\w.]+\?\??(?=[ \t\r]*$)|(?:pip|conda) install [^\r\n]*)/gim;

export function withoutMagics(cell: string): string {
  if (/^\s*%%/.test(cell) && !PYTHON_CELL_MAGIC.test(cell)) return blank(cell);
  // A name stands in for each, since a block cannot be empty and what a magic returns is unknown.
  return cell
    .replace(TIMED_STATEMENT, (_, indent: string, magic: string) => `${indent}_;${blank(magic.slice(2))}`)
    .replace(MAGIC, (_, before: string, magic: string) => `${before}_${blank(magic.slice(1))}`);
}

function blank(text: string): string {
  return text.replace(/[^\r\n]/g, " ");
}
