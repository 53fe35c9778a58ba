import fs from "node:fs";
import path from "node:path";
import { setFlagsFromString } from "node:v8";
import { t } from "@vscode/l10n";
import { ConfigError, Configs } from "../workspace/config";
import { causeOf } from "../workspace/files";
import { Grammars } from "../workspace/grammars";
import { filesIn } from "../workspace/walk";
import { type CheckRun, type Input, checkFile, checkStandardInput } from "./check-file";
import { FORMATS, Report } from "./report";
import { STDIN, UsageError, parseCommand } from "./terminal";

export async function check(args: string[], grammarFolder: string): Promise<number> {
  const { values, positionals, format } = parseCommand(
    args,
    { fix: { type: "boolean" }, "unsafe-fixes": { type: "boolean" } },
    FORMATS,
  );
  if (values["unsafe-fixes"] && !values.fix) throw new UsageError(t("--unsafe-fixes only works together with --fix."));
  if (values.fix && positionals.includes(STDIN))
    throw new UsageError(t("--fix needs a file to write to, and cannot fix standard input."));
  // V8 begins to optimise a grammar after a few lines, and Node waits for that before it exits, which doubles a short
  // run. With this budget, only a long run does it.
  setFlagsFromString("--wasm-tiering-budget=1000000000");
  const report = new Report(format);
  const inputs = inputsOf(positionals.length > 0 ? positionals : ["."], report);
  const run: CheckRun = {
    grammars: new Grammars(grammarFolder),
    configs: new Configs(),
    fix: values.fix ? { unsafe: values["unsafe-fixes"] ?? false } : undefined,
    report,
  };

  for (const [done, input] of inputs.entries()) {
    report.progress.update(() => t("Checking file {0} of {1}…", done + 1, inputs.length));
    try {
      const isChecked = await (input.file === STDIN ? checkStandardInput(run) : checkFile(input, run));
      if (isChecked) report.totals.files++;
    } catch (error) {
      if (error instanceof ConfigError) {
        await report.abandon();
        throw new UsageError(error.message);
      }
      report.unreadable(input.file, causeOf(error));
    }
    await report.flush();
  }
  return report.finish();
}

function inputsOf(paths: string[], report: Report): Input[] {
  const inputs = new Map<string, Input>();
  for (const given of paths) {
    const named = given === STDIN || !fs.existsSync(given) || !fs.statSync(given).isDirectory();
    for (const file of named ? [given] : filesIn(given, (folder, error) => report.unreadable(folder, causeOf(error)))) {
      const absolute = path.resolve(file);
      if (named || !inputs.has(absolute)) inputs.set(absolute, { file, absolute, named });
    }
  }
  return [...inputs.values()];
}
