import { t } from "@vscode/l10n";
import { readCapture } from "../stream/capture";
import { decode } from "../workspace/files";
import { readInput, reading } from "./input";
import { EXIT, UsageError, inert, paint, parseCommand } from "./terminal";

export async function replay(args: string[]): Promise<number> {
  const { positionals, json } = parseCommand(args, {});
  const [file, extra] = positionals;
  if (file === undefined || extra !== undefined)
    throw new UsageError(t("replay takes one capture file, or - for standard input."));
  const reply = await reading(file, async () => readCapture(decode(await readInput(file)).text));

  if (json) {
    process.stdout.write(`${JSON.stringify(reply)}\n`);
  } else {
    const { message, finishReason, usage, complete, problems } = reply;
    const reasoning = message.reasoning_content ?? message.reasoning;
    const lines = [
      reasoning && paint("dim", reasoning),
      inert(message.content),
      ...(message.tool_calls ?? []).map(
        ({ id, function: fn }) => `→ ${paint("bold", fn.name)} ${inert(fn.arguments)} ${paint("dim", id)}`,
      ),
      ...problems.map((problem) => paint("yellow", `! ${problem.message}`)),
      inert(
        [
          complete ? t("Complete") : t("Not complete"),
          `finish_reason: ${finishReason ?? "null"}`,
          usage && t("{0} tokens", usage.total_tokens ?? "?"),
        ]
          .filter(Boolean)
          .join(" · "),
      ),
    ];
    process.stdout.write(`${lines.filter(Boolean).join("\n")}\n`);
  }
  return reply.complete ? EXIT.fine : EXIT.problem;
}
