/** Tests build wrong requests on purpose. In a test file, only what is really sent, and expected to work, is judged. */
import type { WholeText } from "../whole-text";
import { type StatementOf, dottedPath } from "./syntax";

const TEST_PACKAGE = /^(pytest|unittest|vitest|mocha|chai|ava|node:test|bun:test|@jest\/globals|@playwright\/test)\b/;
const TEST_CASE = /\(["'`](?<=^[ \t]*(describe|it|test)(\.\w+)?\(.)/m;
/** Calls whose arguments are meant to fail, or are only compared. */
const ONLY_IN_TESTS =
  /\b(rejects|toThrow\w*|throws|raises|assertRaises\w*|toHaveBeen\w*With|assert_\w*(call|await)\w*)\b/;
const EXPECTS_REFUSAL = /(assert|expect).*\bstatus(_code|Code)?\b.{0,20}\b4\d\d\b/;

export function isTestFile(file: WholeText, imports: Iterable<string>): boolean {
  return [...imports].some((source) => TEST_PACKAGE.test(source)) || file.ask(holdsTestCase);
}

function holdsTestCase(text: string): boolean {
  return TEST_CASE.test(text);
}

export function isTestCall(path: string): boolean {
  return ONLY_IN_TESTS.test(path);
}

/** `with pytest.raises(…):` */
export function expectsFailure({ body: [first, second] }: StatementOf<"block">): boolean {
  const opened = first?.kind === "expression" && second?.kind === "block" ? first.value : undefined;
  const call = opened?.kind === "assign" ? opened.value : opened;
  return call?.kind === "call" && isTestCall(dottedPath(call.callee));
}

/** One test, and not a suite of them, that looks for a status of 400 or the like. */
export function expectsRefusal(functionText: string): boolean {
  return EXPECTS_REFUSAL.test(functionText) && !holdsTestCase(functionText);
}
