/** Tells what a rule is for, or what an error from the server means. */
import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
import { INTERNATIONAL_BASE_URL } from "../api/endpoints";
import { explainErrorResponse } from "../api/errors";
import { explainRefusal } from "../api/refusals";
import { ALL_RULES, findRule } from "../source/catalogue";
import { decode } from "../workspace/files";
import { readInput, reading } from "./input";
import { EXIT, STDIN, UsageError, complain, inert, paint, parseCommand } from "./terminal";

/** People often paste an error without its status. Its type or its wording then gives the status away. */
const ERROR_TYPES: [status: number, type: string, wording: RegExp][] = [
  [401, "invalid_authentication_error", /invalid.authentication|incorrect.api.key|API Key appears to be invalid/i],
  [402, "", /verify your membership/i],
  [
    403,
    "permission_denied_error",
    /permission_denied|API you are accessing is not open|IP is not allowed|Coding Agents/,
  ],
  [429, "exceeded_current_quota_error", /exceeded.(your )?current.(token )?quota|account .* is suspended/i],
  [429, "engine_overloaded_error", /engine.(is currently )?overloaded/i],
  [429, "rate_limit_reached_error", /rate.limit|max (RPM|concurrency)|usage limit/i],
  [504, "", /gateway time-?out/i],
  [500, "server_error", /server_error|server_unavailable|unexpected_output/],
];
const STATUS = /(?:^|code|status|error|HTTP(?:\/[\d.]+)?)\W{0,4}([45]\d\d)\b/i;

/** `root` is the folder of the package, which holds the rules' pages. */
export async function explain(args: string[], root: string): Promise<number> {
  const { positionals, json } = parseCommand(args, {});
  const given = positionals.join(" ");
  const readsInput = given === STDIN || (given === "" && isRedirected());
  const subject = (readsInput ? await reading(STDIN, async () => decode(await readInput(STDIN)).text) : given).trim();
  const print = (data: unknown, lines: string[]) => {
    process.stdout.write(`${json ? JSON.stringify(data) : lines.join("\n")}\n`);
    return EXIT.fine;
  };

  if (subject === "") {
    const rules = ALL_RULES.map((rule) => ({ rule: rule.id, summary: rule.summary() }));
    const width = Math.max(...rules.map(({ rule }) => rule.length));
    return print(
      rules,
      rules.map(({ rule, summary }) => `${paint("bold", rule.padEnd(width))}  ${summary}`),
    );
  }

  const rule = findRule(subject.replace(/^kimi-lens[/ ]/, ""));
  if (rule) {
    const file = path.join(root, "docs", "rules", `${rule.id}.md`);
    const page = await reading(file, () => fs.readFileSync(file, "utf8"));
    return print({ rule: rule.id, summary: rule.summary(), page }, forTerminal(page));
  }

  const error = explainError(subject);
  if (error) {
    const { cause, nextStep, rules } = error;
    const pointers = rules.map((id) => `  kimi-lens explain ${id}`);
    return print({ cause, nextStep, rules }, [
      paint("bold", cause),
      inert(nextStep),
      ...(rules.length > 0
        ? ["", t("kimi-lens check finds the place in your request. To read more:"), ...pointers]
        : []),
    ]);
  }

  if (/^[a-z]+(-[a-z]*)*$/.test(subject)) {
    const near = ALL_RULES.map(({ id }) => id).filter((id) => subject.split("-").every((word) => id.includes(word)));
    throw new UsageError(
      near.length > 0
        ? t('There is no rule "{0}". These are near it: {1}.', subject, near.join(", "))
        : t('There is no rule "{0}". kimi-lens explain lists them.', subject),
    );
  }
  complain(
    t("This is no error of Kimi's that is known here. Give the request to kimi-lens check, to look for its cause."),
  );
  return EXIT.problem;
}

function explainError(text: string): { cause: string; nextStep: string; rules: readonly string[] } | undefined {
  const refusal = explainRefusal(text);
  if (refusal) return refusal;
  const [impliedStatus, type] = ERROR_TYPES.find(([, , wording]) => wording.test(text)) ?? [];
  const status = Number(STATUS.exec(text)?.[1] ?? impliedStatus);
  // All that a 400 has to say is in its wording, which we do not know.
  if (Number.isNaN(status) || status === 400) return undefined;
  const body = JSON.stringify({ error: { type, message: text } });
  const baseUrl = /https:\/\/api\.(moonshot|kimi)\.\w+(\/coding)?\/v1/.exec(text)?.[0] ?? INTERNATIONAL_BASE_URL;
  return { ...explainErrorResponse({ status, body, baseUrl }), rules: [] };
}

/** Standard input is a pipe of the shell's, or a file. Anything else may stay open with nothing to say. */
function isRedirected(): boolean {
  const input = fs.fstatSync(0);
  return input.isFIFO() || input.isFile();
}

/** Headings stand out, examples are indented, and links lose their targets. */
function forTerminal(markdown: string): string[] {
  let inExample = false;
  return markdown
    .trimEnd()
    .split(/\r?\n/)
    .flatMap((line) => {
      if (line.startsWith("```")) {
        inExample = !inExample;
        return [];
      }
      if (inExample) return [`    ${line}`];
      return [
        /^#+ /.test(line)
          ? paint("bold", line.replace(/^#+ /, ""))
          : line.replace(/\[([^\]]+)\]\((?!http)[^)]+\)|\*\*/g, "$1"),
      ];
    });
}
