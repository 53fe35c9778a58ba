/** One request and its reply, with the retries that it takes. */
import type { IncomingMessage } from "node:http";
import { text as readText } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { t } from "@vscode/l10n";
import { type Failure, explainConnectionError, explainErrorResponse, explainStreamError } from "../api/errors";
import { stringifyExact } from "../api/json";
import { excerpt, messageOf } from "../api/text";
import { type ChatRequest, type Usage, prefixOf } from "../api/wire";
import { SelfRepeatWatch } from "../guard/self-repeat";
import { type Reply, StreamAccumulator } from "../stream/accumulator";
import { parseChunk } from "../stream/chunk";
import type { Ending, EventBody } from "../timeline/events";
import { retryAfterOf, retryDelay } from "./retry";
import { sessionMask } from "./secrets";
import { type Connection, postChat, requestIdOf } from "./transport";

export interface ExchangeContext {
  connection: Connection;
  signal: AbortSignal;
  emit: (event: EventBody) => void;
  /** A wait for a retry ends at this time, when `maxSeconds` is used up. */
  deadline: number;
  /** Waits before a retry, by default on the real clock. */
  sleep?: (milliseconds: number, signal: AbortSignal) => Promise<void>;
  /** Asked before each retry. */
  overBudget: () => Ending | undefined;
}

interface FailedAttempt {
  failure: Failure;
  usage?: Usage;
}

/** A timer can fire a little before the clock has reached its time. */
const TIMER_SLACK_MS = 20;
const DROPPED_CONNECTION = ["ECONNRESET", "EPIPE", "ETIMEDOUT", "EAI_AGAIN"];

/** Emits the reply, or returns why there is none. Throws if the signal aborts it. */
export async function exchange(request: ChatRequest, context: ExchangeContext): Promise<Ending | undefined> {
  const { signal, emit, connection, deadline, overBudget, sleep = realSleep } = context;
  const body = stringifyExact(request);
  const earlier: Failure[] = [];
  for (;;) {
    emit({ type: "request" });
    const failed = await attemptOnce(request, body, context);
    if (!failed) return undefined;
    signal.throwIfAborted();
    const { detail } = failed.failure;
    const failure = {
      ...failed.failure,
      detail: detail && sessionMask(connection.apiKey).text(detail),
    };
    const retryInMs = retryDelay(failure, earlier);
    earlier.push(failure);
    emit({ type: "attempt-failed", failure, usage: failed.usage, retryInMs });
    if (retryInMs === undefined) return { kind: "failed", failure, reason: describeFailure(failure) };
    await sleep(Math.max(0, Math.min(retryInMs, deadline - Date.now() + TIMER_SLACK_MS)), signal);
    const stop = overBudget();
    if (stop) return stop;
  }
}

function realSleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return setTimeout(milliseconds, undefined, { signal });
}

function describeFailure({ cause, status, detail, nextStep }: Failure): string {
  const evidence = [status && `HTTP ${status}`, detail].filter(Boolean).join(": ");
  return [cause, evidence && `(${evidence})`, nextStep].filter(Boolean).join(" ");
}

async function attemptOnce(
  request: ChatRequest,
  body: string,
  context: ExchangeContext,
): Promise<FailedAttempt | undefined> {
  const { connection, signal, emit } = context;
  let response: IncomingMessage;
  try {
    response = await postChat(connection, body, signal);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    return {
      failure: {
        ...explainConnectionError(messageOf(error) || code, connection.baseUrl),
        retryable: DROPPED_CONNECTION.includes(code),
      },
    };
  }

  const { statusCode: status = 0, headers } = response;
  emit({ type: "response", status, requestId: requestIdOf(headers) });
  if (status < 200 || status >= 300) {
    const errorBody = sessionMask(connection.apiKey).text(await readText(response).catch(() => ""));
    return {
      failure: explainErrorResponse({
        status,
        body: errorBody,
        retryAfter: retryAfterOf(headers),
        baseUrl: connection.baseUrl,
      }),
    };
  }
  if (headers["content-type"]?.includes("html")) {
    response.destroy();
    return { failure: { ...explainErrorResponse({ status: 404, body: "", baseUrl: connection.baseUrl }), status } };
  }

  const accumulator = new StreamAccumulator();
  const type = headers["content-type"] ?? "";
  if (type.includes("json") || (request.stream === false && !type.includes("event-stream")))
    accumulator.push(parseChunk(await readText(response).catch(() => "")));
  else await streamInto(accumulator, response, context);
  const reply = accumulator.end();
  const { serverError } = accumulator;
  const failure =
    serverError === undefined
      ? faultIn(reply, prefixOf(request.messages))
      : explainStreamError(serverError, connection.baseUrl);
  if (failure) return { failure, usage: reply.usage ?? undefined };
  const { complete, ...received } = reply;
  emit({ type: "reply", ...received });
  return undefined;
}

/** A connection that breaks simply ends the bytes, and the accumulator tells that the reply is not whole. */
async function streamInto(
  accumulator: StreamAccumulator,
  response: IncomingMessage,
  { emit }: ExchangeContext,
): Promise<void> {
  const watch = new SelfRepeatWatch();
  const chunks: AsyncIterator<Buffer> = response[Symbol.asyncIterator]();
  while (!accumulator.done) {
    const next = await chunks.next().catch(() => undefined);
    if (!next || next.done) break;
    const deltas = accumulator.write(next.value);
    if (deltas.length > 0) emit({ type: "deltas", deltas });
    const repeat = watch.push(deltas);
    if (repeat) emit({ type: "self-repeat", repeat });
  }
  // A server may hold the connection open after the end of the stream.
  if (!response.complete) response.destroy();
  await chunks.return?.();
}

function faultIn({ complete, finishReason, message, problems }: Reply, prefix: string): Failure | undefined {
  const fault = (cause: string, nextStep: string, retryable: boolean): Failure => ({
    kind: "reply",
    cause,
    nextStep,
    retryable,
    detail:
      excerpt(problems.flatMap((problem) => (problem.kind === "length" ? [] : problem.message)).join(" "), 600) ||
      undefined,
  });
  if (finishReason === "length") {
    return fault(
      t("The reply ran out of tokens before it was finished."),
      t("Raise max_completion_tokens. Reasoning counts too, and a tool loop needs about 16,000."),
      false,
    );
  }
  if (problems.some(({ kind }) => kind === "server-error"))
    return fault(t("The server broke off the reply with an error."), t("Try again in a moment."), false);
  if (!complete)
    return fault(t("The reply was cut off. None of it was kept, and no tool ran."), t("Try again in a moment."), true);
  // An empty message in the history would have every later request refused.
  return prefix + message.content === "" && !message.tool_calls
    ? fault(t("The reply held neither text nor a tool call."), t("Try again in a moment."), true)
    : undefined;
}
