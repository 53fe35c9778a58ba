import { t } from "@vscode/l10n";
import { createParser } from "eventsource-parser";
import { isRecord, tryParse } from "../api/json";
import { excerpt } from "../api/text";
import type { AssistantMessage, ToolCall, Usage } from "../api/wire";
import { type CallFragment, CallMerger } from "./calls";

/** What one chunk added to the message. */
export interface Delta {
  reasoning?: string;
  content?: string;
  calls?: CallFragment[];
}

export interface StreamProblem {
  kind:
    | "missing-end"
    | "length"
    | "server-error"
    | "malformed-frame"
    | "broken-arguments"
    | "missing-index"
    | "missing-id"
    | "duplicate-id";
  message: string;
}

export interface Reply {
  message: AssistantMessage;
  finishReason: string | null;
  usage: Usage | null;
  /** The model finished, and every frame up to the end of the stream was read. */
  complete: boolean;
  problems: StreamProblem[];
}

const INCOMPLETE: readonly StreamProblem["kind"][] = ["missing-end", "length", "server-error", "malformed-frame"];

/**
 * Assembles one streamed reply. Feed it bytes with `write`, or parsed chunks with `push`, then call `end`.
 * The result does not depend on how the bytes were split or on how the calls were interleaved.
 */
export class StreamAccumulator {
  /** The first error that the server put into the stream. */
  serverError: unknown;
  private content = "";
  private reasoning: { field: "reasoning_content" | "reasoning"; text: string } | undefined;
  private readonly calls = new CallMerger();
  private finishReason: string | null = null;
  private usage: Usage | null = null;
  private readonly problems: StreamProblem[] = [];
  private framing: "none" | "open" | "done" = "none";
  private frames = 0;
  private decoded: Delta[] = [];
  private readonly decoder = new TextDecoder();
  private readonly parser = createParser({ onEvent: ({ data }) => this.readFrame(data) });

  /** Whether `data: [DONE]` has arrived. Nothing after it counts. */
  get done(): boolean {
    return this.framing === "done";
  }

  /** Takes the next bytes of a `text/event-stream` body, and returns what they added. */
  write(bytes: Uint8Array): Delta[] {
    if (this.framing === "none") this.framing = "open";
    this.decoded = [];
    this.parser.feed(this.decoder.decode(bytes, { stream: true }));
    return this.decoded;
  }

  /** Takes one parsed chunk, or a whole completion that was not streamed, and returns what it added. */
  push(chunk: unknown): Delta | undefined {
    if (!isRecord(chunk)) return undefined;
    if (chunk.error != null) this.noteError(chunk.error);
    const choices: unknown[] = Array.isArray(chunk.choices) ? chunk.choices : [];
    const choice = choices.find(isFirstChoice);
    // Kimi sends the same figures twice, so a later usage replaces an earlier one.
    const usage = chunk.usage ?? choice?.usage;
    if (isRecord(usage)) this.usage = usage;
    if (!choice) return undefined;
    if (typeof choice.finish_reason === "string" && choice.finish_reason !== "")
      this.finishReason = choice.finish_reason;
    if (isRecord(choice.delta)) return this.merge(choice.delta);
    return isRecord(choice.message) ? this.merge(asDelta(choice.message)) : undefined;
  }

  end(): Reply {
    // A capture often lacks the blank line that closes its last frame.
    if (this.framing === "open") this.parser.feed(`${this.decoder.decode()}\n\n`);
    const toolCalls = this.calls.toolCalls();
    const problems = [
      ...this.problems,
      ...this.endingProblems(),
      ...giveDistinctIds(toolCalls),
      ...argumentProblems(toolCalls),
    ];
    const message: AssistantMessage = { role: "assistant", content: this.content };
    if (this.reasoning) message[this.reasoning.field] = this.reasoning.text;
    if (toolCalls.length > 0) message.tool_calls = toolCalls;
    const complete = !problems.some((problem) => INCOMPLETE.includes(problem.kind));
    return { message, finishReason: this.finishReason, usage: this.usage, complete, problems };
  }

  private readFrame(data: string): void {
    if (this.done || data === "") return;
    this.frames++;
    const chunk = tryParse(data);
    if (isRecord(chunk)) {
      const delta = this.push(chunk);
      if (delta) this.decoded.push(delta);
    } else if (data.trim() === "[DONE]") {
      this.framing = "done";
    } else {
      this.problems.push({
        kind: "malformed-frame",
        message: t("Frame {0} is not a JSON object: {1}", this.frames, excerpt(data)),
      });
    }
  }

  private merge(delta: Record<string, unknown>): Delta | undefined {
    let added: Delta | undefined;
    const field = typeof delta.reasoning_content === "string" ? "reasoning_content" : "reasoning";
    const reasoning = delta[field];
    if (typeof reasoning === "string") {
      (this.reasoning ??= { field, text: "" }).text += reasoning;
      if (reasoning !== "") added = { reasoning };
    }
    if (typeof delta.content === "string" && delta.content !== "") {
      this.content += delta.content;
      (added ??= {}).content = delta.content;
    }
    if (Array.isArray(delta.tool_calls) && delta.tool_calls.length > 0) {
      (added ??= {}).calls = delta.tool_calls.filter(isRecord).map((fragment) => this.calls.merge(fragment));
    }
    return added;
  }

  private noteError(error: unknown): void {
    this.serverError ??= error;
    const words = isRecord(error) && typeof error.message === "string" ? error.message : JSON.stringify(error);
    this.problems.push({ kind: "server-error", message: t("The server reported an error: {0}", excerpt(words, 300)) });
  }

  private *endingProblems(): Iterable<StreamProblem> {
    if (this.framing === "open")
      yield { kind: "missing-end", message: t("The stream stops without data: [DONE], so the reply may be cut off.") };
    else if (this.finishReason === null)
      yield { kind: "missing-end", message: t("The reply has no finish_reason, so it may be cut off.") };
    if (this.finishReason === "length")
      yield { kind: "length", message: t("The reply ran out of tokens before it was finished.") };
    if (this.finishReason === "error" || this.finishReason === "content_filter") {
      yield {
        kind: "server-error",
        message: t('The server ended the reply with finish_reason "{0}".', this.finishReason),
      };
    }
    if (this.calls.sawFragmentWithoutIndex) {
      yield {
        kind: "missing-index",
        message: t("Tool call fragments came without an index, and were merged in order of arrival."),
      };
    }
  }
}

function isFirstChoice(choice: unknown): choice is Record<string, unknown> {
  return isRecord(choice) && (choice.index ?? 0) === 0;
}

function asDelta(message: Record<string, unknown>): Record<string, unknown> {
  if (!Array.isArray(message.tool_calls)) return message;
  return { ...message, tool_calls: message.tool_calls.filter(isRecord).map((call, index) => ({ ...call, index })) };
}

/** A call without an id of its own cannot be answered, so it gets one. */
function giveDistinctIds(calls: ToolCall[]): StreamProblem[] {
  const problems: StreamProblem[] = [];
  const sent = new Set(calls.map((call) => call.id));
  const seen = new Set<string>();
  for (const [position, call] of calls.entries()) {
    if (call.id === "" || seen.has(call.id)) {
      let id = `${call.function.name || "call"}_${position}`;
      while (sent.has(id)) id += "_";
      problems.push(
        call.id === ""
          ? { kind: "missing-id", message: t('Call {0} came without an id, and was given "{1}".', position, id) }
          : {
              kind: "duplicate-id",
              message: t('Call {0} repeats the id "{1}", and was given "{2}".', position, call.id, id),
            },
      );
      call.id = id;
    }
    seen.add(call.id);
  }
  return problems;
}

function argumentProblems(calls: ToolCall[]): StreamProblem[] {
  return calls
    .filter((call) => tryParse(call.function.arguments) === undefined)
    .map((call) => ({
      kind: "broken-arguments",
      message: t('The arguments of "{0}" are not complete JSON: {1}', call.id, excerpt(call.function.arguments)),
    }));
}
