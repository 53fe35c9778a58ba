/** Finds the answer to one tool call: a refusal, a stored result, a command's output, or a question for the user. */
import { createHash } from "node:crypto";
import { t } from "@vscode/l10n";
import type { BudgetStop } from "../api/guard";
import { isJsonObject, parseExact, stringifyExact } from "../api/json";
import { LoopGuard } from "../guard/loop-guard";
import { canonical } from "../guard/signature";
import type { Question, ResultSource } from "../timeline/events";
import { type CallState, type Timeline, lastRound } from "../timeline/state";
import { refusalOf } from "./check-call";
import { COMMAND_TIMEOUT_SECONDS, runCommand } from "./command";
import type { ExchangeContext } from "./exchange";
import type { Lens, ToolSpec } from "./lens";
import { withoutKey } from "./transport";

export type Answer = { content: string; source: ResultSource } | Omit<Question, "call"> | BudgetStop;

export interface AnswerContext extends ExchangeContext {
  timeline: Timeline;
  lens: Lens;
  allowCommands: boolean;
}

type CommandSpec = Extract<ToolSpec, { command: unknown }>;

export async function answerCall(call: CallState, position: number, context: AnswerContext): Promise<Answer> {
  const { timeline, lens } = context;
  const refusal = refusalOf(call, timeline.request);
  if (refusal !== undefined) return { content: refusal, source: "refused" };
  const spec = lens.tools.get(call.name);
  if (spec && "command" in spec) return answerByCommand(call, position, spec, context);
  if (spec) {
    const given = callsOf(timeline).filter(
      ({ name, result }) => name === call.name && result?.source === "lens",
    ).length;
    return { content: spec.results[Math.min(given, spec.results.length - 1)] ?? "", source: "lens" };
  }
  // The server runs its built-in search once the arguments come back unchanged.
  if (call.name === "$web_search") return { content: call.arguments, source: "echo" };
  return { needs: "result", why: t("lens.tools has no result for {0}.", call.name) };
}

async function answerByCommand(
  call: CallState,
  position: number,
  spec: CommandSpec,
  context: AnswerContext,
): Promise<Answer> {
  const { timeline, connection, signal, emit } = context;
  if (!context.allowCommands)
    return {
      needs: "consent",
      why: t("{0} is a command, and commands run only under kimi-lens run --allow-commands.", call.name),
    };
  const unknownOutcome: Answer = {
    needs: "review",
    why: t("{0} was started and did not finish, so it is not known what it did. It was not run again.", call.name),
  };

  const idempotencyKey = spec.repeatable ? undefined : keyFor(call, spec, timeline);
  if (idempotencyKey !== undefined) {
    const earlier = callsOf(timeline).find(
      (other) => other.idempotencyKey === idempotencyKey && other.result?.source !== "refused",
    );
    if (earlier && !earlier.result) return unknownOutcome;
    const isTwin =
      earlier &&
      lastRound(timeline)?.calls.includes(earlier) &&
      canonical(earlier.arguments) === canonical(call.arguments);
    if (earlier?.result && isTwin) return { content: earlier.result.content, source: "twin" };
    if (earlier)
      return {
        needs: "review",
        why: t(
          "{0} has already run with this idempotency key, as the call {1}. It was not run again.",
          call.name,
          earlier.id,
        ),
      };
    const overBudget = new LoopGuard(timeline.guard).checkWrite(timeline.budgeted.writes);
    if (overBudget) return overBudget;
    emit({ type: "write", call: position, idempotencyKey });
  }

  const output = await runCommand({
    command: spec.command,
    folder: timeline.folder,
    input: call.arguments,
    idempotencyKey,
    apiKey: connection.apiKey,
    signal,
  });
  if (output)
    return { content: withoutKey(output.content, connection), source: output.started ? "command" : "refused" };
  signal.throwIfAborted();
  return spec.repeatable
    ? {
        content: `Error: the command was killed, or did not finish within ${COMMAND_TIMEOUT_SECONDS} seconds.`,
        source: "command",
      }
    : unknownOutcome;
}

function callsOf({ entries }: Timeline): CallState[] {
  return entries.flatMap((entry) => (entry.kind === "round" ? entry.calls : []));
}

/** Never from chance, so that the same write has the same key after a crash. */
function keyFor(call: CallState, { idempotencyKey: fields }: CommandSpec, { id, entries }: Timeline): string {
  const args = parseExact(call.arguments);
  const userTurn = entries.filter(({ kind }) => kind === "user").length;
  const identity = fields && isJsonObject(args) ? fields.map((field) => args[field] ?? null) : [userTurn, args];
  return createHash("sha256")
    .update(canonical(stringifyExact([id, call.name, identity])))
    .digest("hex")
    .slice(0, 32);
}
