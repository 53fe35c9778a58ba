/** Finds the answer to one tool call: a refusal, a stored result, a real tool's output, or a question for the user. */
import { randomUUID } from "node:crypto";
import { t } from "@vscode/l10n";
import type { BudgetStop } from "../../api/guard";
import { LoopGuard } from "../../guard/loop-guard";
import type { EventBody, Question, ResultSource } from "../../timeline/events";
import type { CallState, Timeline } from "../../timeline/state";
import { requestWithTools, stillToGive } from "../history";
import type { Lens } from "../lens";
import { refusalOf } from "../schema-checks";
import type { RealTool, Toolbox } from "./toolbox";
import { earlierWrite, keyFor, reviewOf, twinResult } from "./writes";

/** Undefined for a call that waits its turn. */
export type Answer = { content: string; source: ResultSource } | Omit<Question, "call"> | BudgetStop | undefined;

/** What the user says about a call that waits: run it, take the earlier write's result, or tell the model that it did not run. */
export type Decision = "run" | "reuse" | "skip";

export interface AnswerContext {
  /** A function, because the timeline moves on while a tool runs. */
  timeline: () => Timeline;
  lens: Lens;
  toolbox: Toolbox;
  decision: Decision | undefined;
  /** An earlier call of the reply has no result yet. */
  isBehind: boolean;
  signal: AbortSignal;
  emit: (event: EventBody) => void;
}

/** The result of a call that the user passes over, as the model is told it. */
export function passedOver({ idempotencyKey }: CallState): { content: string; source: ResultSource } {
  return idempotencyKey === undefined
    ? { content: "Error: the tool did not run, because the user declined it.", source: "refused" }
    : {
        content: "Error: the tool was started and did not finish. It may or may not have taken effect.",
        source: "unknown",
      };
}

export async function answerCall(call: CallState, position: number, context: AnswerContext): Promise<Answer> {
  const { lens, toolbox, decision } = context;
  const timeline = context.timeline();
  if (decision === "skip") return passedOver(call);
  // A write that was started stays in question, even if its tool is no longer offered.
  const refusal = call.idempotencyKey === undefined ? refusalOf(call, requestWithTools(timeline)) : undefined;
  if (refusal !== undefined) return { content: refusal, source: "refused" };

  const results = lens.tools.get(call.name)?.results;
  if (results) return { content: stillToGive(results, call.name, timeline)[0] ?? "", source: "lens" };
  const tool = toolbox.find(call.name, lens, timeline);
  // Real tools run in call order, or a test could run before the edit that it is to check.
  if (tool) return context.isBehind ? undefined : answerByTool(call, position, tool, context);
  // The server runs its built-in search once the arguments come back unchanged.
  if (call.name === "$web_search") return { content: call.arguments, source: "echo" };
  return {
    needs: "result",
    why: t("{0} needs a result from you, since lens.tools has none and your own code is not run.", call.name),
  };
}

async function answerByTool(
  call: CallState,
  position: number,
  tool: RealTool,
  context: AnswerContext,
): Promise<Answer> {
  const { decision, signal, emit } = context;
  const timeline = context.timeline();
  const idempotencyKey = call.idempotencyKey ?? (tool.repeatable ? undefined : keyFor(call, tool.keyFields, timeline));
  const earlier = idempotencyKey === undefined ? undefined : earlierWrite(timeline, idempotencyKey);
  if (earlier && decision !== "run") {
    const twin = twinResult(call, earlier, tool.keyFields, timeline);
    if (twin !== undefined) return { content: twin, source: "twin" };
    if (decision === "reuse" && earlier.result !== undefined) return { content: earlier.result, source: "reused" };
    return reviewOf(earlier);
  }
  const { launch } = tool;
  if (!context.toolbox.approves(launch))
    return { needs: "consent", why: t("{0} runs a command that has not been approved.", call.name), launch };

  const executionId = randomUUID();
  if (idempotencyKey === undefined) {
    emit({ type: "read", call: position, executionId });
  } else {
    const overBudget = new LoopGuard(timeline.guard).checkWrite(timeline.budgeted.writes);
    if (overBudget) return { ...overBudget, reason: `${overBudget.reason} ${t("{0} was not run.", call.name)}` };
    if (timeline.holdWrites && decision !== "run")
      return { needs: "held", why: t("{0} writes, and writes are being held.", call.name) };
    emit({ type: "write", call: position, idempotencyKey, executionId });
  }

  const outcome = await tool.run({ ...tool.limits, arguments: call.arguments, executionId, idempotencyKey, signal });
  if (outcome.kind !== "cut-short")
    return { content: outcome.content, source: outcome.kind === "finished" ? launch.kind : "refused" };
  signal.throwIfAborted();
  const unfinished = idempotencyKey === undefined ? undefined : earlierWrite(context.timeline(), idempotencyKey);
  if (unfinished) return reviewOf(unfinished);
  const content = `Error: the tool was killed, or did not finish within ${tool.limits.timeoutSeconds} seconds.`;
  return { content, source: launch.kind };
}
