import { t } from "@vscode/l10n";
import type { Node } from "@vscode/tree-sitter-wasm";
import type { Surroundings } from "../../lint/target";
import type { AnalysisOptions } from "../analysis";
import { MAX_NESTING } from "../limits";
import { findLoopMistakes } from "../loops/find";
import type { Span } from "../origin";
import type { Reading, SyntaxFault } from "../reading";
import { WholeText } from "../whole-text";
import { clientSitesOf } from "./clients";
import { type Program, evaluateProgram } from "./evaluate";
import { importer } from "./imports";
import { lowerFile } from "./lower";
import { spanOf } from "./nodes";
import type { CodeParser } from "./parser";
import { refusedKeywords } from "./python/refused-keywords";
import { judge } from "./requests";
import { isTestFile } from "./tests";
import { tiesOf } from "./ties";

export function readCode(
  text: string,
  parser: CodeParser,
  around: Surroundings,
  { readImport, testFile = false, wholeText: file = new WholeText(text) }: AnalysisOptions,
): Reading {
  const program = lowerFile(text, parser);
  const evaluation = evaluateProgram({ ...program, load: readImport && importer(readImport) });
  const isTest = !around.forced && (testFile || isTestFile(file, evaluation.imports.keys()));
  const judgement = judge(evaluation, file, around, isTest);
  const { requests, sends, fileTarget } = judgement;
  let found: Span[] | undefined;
  // Only a fix needs them, and by then the parser may have moved on to another text.
  const comments = () =>
    (found ??= parser
      .parse(text)
      .rootNode.descendantsOfType("comment")
      .flatMap((node) => (node ? [spanOf(node)] : [])));
  const syntaxFaults = [
    ...parser.skipped.map(({ start }) => faultAt(start)),
    ...syntaxFaultsIn(parser.parse(text).rootNode, 0),
  ];
  const importOffset = importOffsetIn(program);
  const namesakes = new Map<string, Span>();
  const findings = [
    ...refusedKeywords(evaluation, sends, comments),
    ...findLoopMistakes({
      text,
      file,
      namesakes,
      language: parser.language,
      program: program.body,
      syntaxFaults,
      sends,
      fileTarget,
      credentials: evaluation.traffic.credentials,
      comments,
      importOffset,
    }),
  ];
  return {
    requests,
    findings,
    syntaxFaults,
    comments,
    importOffset,
    clients: () => clientSitesOf(evaluation),
    ties: () => tiesOf(evaluation, judgement, namesakes),
  };
}

/** Before the first statement that is neither the docstring nor an import from `__future__`, which lowers to nothing. */
function importOffsetIn({ body, text, isPython }: Program): number | undefined {
  const first = body.find(
    (each) => each.kind !== "locals" && !(each.kind === "expression" && each.value.kind === "literal"),
  );
  return isPython && first && (first.start === 0 || text[first.start - 1] === "\n") ? first.start : undefined;
}

function syntaxFaultsIn(node: Node, depth: number): SyntaxFault[] {
  if (!node.hasError) return [];
  const inner =
    node.isError || depth > MAX_NESTING
      ? []
      : node.children.flatMap((child) => (child ? syntaxFaultsIn(child, depth + 1) : []));
  return inner.length > 0 ? inner : [faultAt(node.startIndex)];
}

function faultAt(offset: number): SyntaxFault {
  return { offset, message: t("this is not valid code") };
}
