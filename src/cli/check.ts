import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
import { TextDocument } from "vscode-languageserver-textdocument";
import writeFileAtomic from "write-file-atomic";
import { type Analysis, analyze, certainFault } from "../source/analysis";
import { fixAll } from "../source/apply-fixes";
import { FILE_EXTENSIONS, guessLanguage, isKimiFile, languageOfFile, mayHoldRequest } from "../source/languages";
import { checkSize } from "../source/limits";
import { ConfigError, Configs } from "../workspace/config";
import { causeOf, decode } from "../workspace/files";
import type { Grammars } from "../workspace/grammars";
import { optionsFor } from "../workspace/imports";
import { filesIn } from "../workspace/walk";
import { type FileFinding, findingsOf, lineAndColumn, printFindings, printSummary } from "./report";
import { EXIT, STDIN, UsageError, complain, parseCommand, readInput } from "./terminal";

interface CheckRun {
  grammars: Grammars;
  configs: Configs;
  fix: { unsafe: boolean } | undefined;
}

export async function check(args: string[], grammars: Grammars): Promise<number> {
  const { values, positionals, json } = parseCommand(args, {
    fix: { type: "boolean" },
    "unsafe-fixes": { type: "boolean" },
  });
  if (values["unsafe-fixes"] && !values.fix) throw new UsageError(t("--unsafe-fixes only works together with --fix."));
  if (values.fix && positionals.includes(STDIN))
    throw new UsageError(t("--fix needs a file to write to, and cannot fix standard input."));
  const run: CheckRun = {
    grammars,
    configs: new Configs(),
    fix: values.fix ? { unsafe: values["unsafe-fixes"] ?? false } : undefined,
  };

  const findings: FileFinding[] = [];
  const totals = { files: 0, fixed: 0, unreadable: 0 };
  const failed = (file: string, error: unknown) => {
    if (error instanceof ConfigError) throw new UsageError(error.message);
    totals.unreadable++;
    complain(`${file}: ${causeOf(error)}`);
  };
  for (const { file, named } of inputsOf(positionals.length > 0 ? positionals : ["."], failed)) {
    try {
      const checked = await checkFile(file, named, run);
      totals.files++;
      if (!checked) continue;
      const { analysis, applied } = checked;
      totals.fixed += applied;
      const document = TextDocument.create(file, "", 0, analysis.text);
      const found = findingsOf(file, analysis, document);
      for (const finding of found) findings.push(finding);
      if (!json) printFindings(found, document);
      // Findings may hide behind it.
      const fault = certainFault(analysis);
      if (fault)
        failed(
          `${file}:${lineAndColumn(document, fault.offset)}`,
          new Error(t("It is not valid JSON: {0}.", fault.message)),
        );
    } catch (error) {
      failed(file, error);
    }
  }

  if (json)
    process.stdout.write(`${JSON.stringify(findings.map(({ related, preferredFix, ...finding }) => finding))}\n`);
  else printSummary(findings, totals);
  if (totals.unreadable > 0) return EXIT.unusable;
  return findings.some(({ severity }) => severity === "error") ? EXIT.problem : EXIT.fine;
}

function* inputsOf(
  paths: string[],
  failed: (file: string, error: unknown) => void,
): Iterable<{ file: string; named: boolean }> {
  const seen = new Set<string>();
  for (const given of paths) {
    const isFolder = given !== STDIN && fs.existsSync(given) && fs.statSync(given).isDirectory();
    for (const file of isFolder ? filesIn(given, failed) : [given]) {
      if (!seen.has(path.resolve(file))) yield { file, named: !isFolder };
      seen.add(path.resolve(file));
    }
  }
}

/** Undefined for a file with nothing to check. One that was only found in a folder need not be readable unless it looks relevant. */
async function checkFile(
  file: string,
  named: boolean,
  { grammars, configs, fix }: CheckRun,
): Promise<{ analysis: Analysis; applied: number } | undefined> {
  const { config, ignores } = configs.forFile(path.resolve(file));
  if (file !== STDIN && ignores(path.resolve(file))) return undefined;
  const known = languageOfFile(file);
  if (file !== STDIN) {
    const { size } = fs.statSync(file);
    if (!known)
      throw new Error(
        t("This kind of file cannot be checked. Those that can end in: {0}.", FILE_EXTENSIONS.join(", ")),
      );
    checkSize(size, named && known !== "json");
  }
  const bytes = file === STDIN ? await readInput(file) : fs.readFileSync(file);
  if (!named && !isKimiFile(file) && !mayHoldRequest(bytes.toString("latin1"))) return undefined;
  const { text, bom } = decode(bytes);
  const language = known ?? guessLanguage(text);
  if (language !== "json" && !mayHoldRequest(text)) return undefined;

  const code = await optionsFor(grammars, language, file === STDIN ? undefined : path.resolve(file));
  const found = analyze(text, { ...code, config, kimiFile: isKimiFile(file) });
  const fixed = fix ? fixAll(found, fix) : { analysis: found, applied: 0 };
  if (fixed.applied > 0) writeFileAtomic.sync(file, bom + fixed.analysis.text);
  return fixed;
}
