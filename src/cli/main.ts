#!/usr/bin/env node
import path from "node:path";
import { t } from "@vscode/l10n";
import { version } from "../../package.json";
import { EXIT, UsageError, complain } from "./terminal";

function usage(): string {
  const commands = [
    ["check [PATH… | -] [--fix] [--unsafe-fixes]", t("Find what Kimi would refuse, in files or folders.")],
    ["explain [RULE | ERROR | -]", t("Explain a rule, or an error from the server. Alone, list the rules.")],
    [
      "run FILE [--base-url URL | --simulate] [--journal FILE] [--allow-commands]",
      t("Run a request as a session, with the loop guard."),
    ],
    [
      "run --resume JOURNAL [--result TEXT | --run-again | --reuse | --skip | --exempt TOOL | --send-anyway]",
      t("Go on from where a session ended. It takes the same flags."),
    ],
    ["export JOURNAL [--redact PATTERN]…", t("Print a journal for a bug report, with private text replaced.")],
    ["export JOURNAL --round N [--curl]", t("Print the request of one round, as a *.kimi.json or as curl.")],
    ["replay CAPTURE", t("Assemble a saved stream into its message.")],
    [
      "proxy --upstream URL [--port N] [--journal FILE] [--enforce] [--allow-origin ORIGIN]",
      t(
        "Record and check your own agent's traffic. Its limits are --stop-at, --max-rounds, --max-seconds, --max-tokens, --max-cost-usd and --exempt.",
      ),
    ],
    ["lsp --stdio", t("Start the language server, for other editors.")],
  ] as const;
  return [
    ...commands.flatMap(([syntax, summary]) => [`kimi-lens ${syntax}`, `    ${summary}`]),
    "",
    t(
      "check, explain, run and replay take --format json, and check also --format github. The key for run comes from MOONSHOT_API_KEY.",
    ),
    t("Exit codes: 0 fine; 1 an error, or a session or stream that did not complete; 2 bad usage or unreadable input."),
    "",
  ].join("\n");
}

/** Each command is loaded on demand, so that `check` does not pay for the others. */
async function main([command, ...args]: string[]): Promise<number> {
  const grammarFolder = path.join(__dirname, "grammars");
  if ([command, ...args].some((arg) => arg === "--help" || arg === "-h") || command === "help") {
    process.stdout.write(usage());
    return EXIT.fine;
  }
  switch (command) {
    case "check":
      return exitAtOnce(await (await import("./check")).check(args, grammarFolder));
    case "explain":
      return (await import("./explain")).explain(args, path.dirname(__dirname));
    case "run":
      return (await import("./run")).run(args, grammarFolder);
    case "export":
      return (await import("./export")).exportJournal(args);
    case "proxy":
      return (await import("./proxy")).proxy(args);
    case "replay":
      return (await import("./replay")).replay(args);
    case "lsp":
      if (!args.includes("--stdio")) throw new UsageError(t("lsp needs --stdio."));
      (await import("../server/server")).serve(__dirname);
      return EXIT.fine;
    case "--version":
      process.stdout.write(`${version}\n`);
      return EXIT.fine;
    case undefined:
      process.stderr.write(usage());
      return EXIT.unusable;
    default:
      throw new UsageError(t('There is no command "{0}". See kimi-lens --help.', command));
  }
}

/** For a command that has waited for its standard output. Node's own way out frees all memory first. */
async function exitAtOnce(code: number): Promise<never> {
  await new Promise((resolve) => process.stderr.write("", resolve));
  process.exit(code);
}

function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A command is bundled with its own copy of the class, so only the name tells it.
  return error.name === "UsageError" ? error.message : (error.stack ?? error.message);
}

// A reader such as `head` may close the pipe early, which is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

main(process.argv.slice(2)).then(
  (code) => (process.exitCode = code),
  (error: unknown) => {
    complain(describe(error));
    process.exitCode = EXIT.unusable;
  },
);
