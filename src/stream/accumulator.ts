import { t } from "@vscode/l10n";
import { createParser } from "eventsource-parser";
import { isRecord } from "../api/json";
import { excerpt } from "../api/text";
import type { AssistantMessage, Usage } from "../api/wire";
import { type CallFragment, CallMerger } from "./calls";
import { parseChunk } from "./chunk";
import { type StreamProblem, argumentProblems, cutsTheReply, giveDistinctIds } from "./problems";
import { Reasoning } from "./reasoning";
import { StreamedText } from "./text";

export type { StreamProblem };

/** What one chunk added to the message. */
export interface Delta {
  reasoning?: string;
  content?: string;
  calls?: CallFragment[];
}

export interface Reply {
  message: AssistantMessage;
  finishReason: string | null;
  usage: Usage | null;
  /** The model finished, and every frame up to the end of the stream was read. */
  complete: boolean;
  problems: StreamProblem[];
}

/**
 * Assembles one streamed reply. Feed it bytes with `write`, or parsed chunks with `push`, then call `end`.
 * The result does not depend on how the bytes were split or on how the calls were interleaved.
 */
export class StreamAccumulator {
  /** The first error that the server put into the stream. */
  serverError: unknown;
  private readonly content = new StreamedText();
  private readonly reasoning = new Reasoning();
  private readonly calls = new CallMerger();
  private finish: { reason: string; frame: number } | undefined;
  private usage: Usage | null = null;
  private readonly problems: StreamProblem[] = [];
  private framing: "none" | "open" | "done" = "none";
  private frame = 0;
  private decoded: Delta[] = [];
  private readonly decoder = new TextDecoder();
  private readonly parser = createParser({ onEvent: ({ data, event }) => this.readFrame(data, event) });

  /** Whether `data: [DONE]` has arrived. Nothing after it counts. */
  get done(): boolean {
    return this.framing === "done";
  }

  /** How many frames or chunks have been read. */
  get frames(): number {
    return this.frame;
  }

  /** Takes the next piece of a `text/event-stream` body, and returns what it added. */
  write(piece: Uint8Array | string): Delta[] {
    if (this.framing === "none") this.framing = "open";
    this.decoded = [];
    this.parser.feed(typeof piece === "string" ? piece : this.decoder.decode(piece, { stream: true }));
    return this.decoded;
  }

  /** Takes one parsed chunk, or a whole completion that was not streamed, and returns what it added. */
  push(chunk: unknown): Delta | undefined {
    this.frame++;
    if (!isRecord(chunk)) return undefined;
    if (chunk.error != null) this.noteError(chunk.error);
    const choice = Array.isArray(chunk.choices) ? chunk.choices.find(isFirstChoice) : undefined;
    // Kimi sends the same figures twice, so a later usage replaces an earlier one.
    const usage = chunk.usage ?? choice?.usage;
    if (isRecord(usage)) this.usage = usage;
    if (!choice) return undefined;
    if (typeof choice.finish_reason === "string" && choice.finish_reason !== "")
      this.finish = { reason: choice.finish_reason, frame: this.frame };
    if (isRecord(choice.delta)) return this.merge(choice.delta);
    return isRecord(choice.message) ? this.merge(asDelta(choice.message)) : undefined;
  }

  end(): Reply {
    // A capture often lacks the blank line that closes its last frame.
    if (this.framing === "open") this.parser.feed(`${this.decoder.decode()}\n\n`);
    const calls = this.calls.inOrder();
    const problems = [
      ...this.problems,
      ...this.endingProblems(),
      ...giveDistinctIds(calls),
      ...argumentProblems(calls),
      ...this.reasoning.leaks(),
      ...this.content.leaks("content"),
    ];
    const message: AssistantMessage = { role: "assistant", content: this.content.text, ...this.reasoning.fields() };
    if (calls.length > 0)
      message.tool_calls = calls.map(({ id, type, name, arguments: args }) => ({
        id,
        type,
        function: { name, arguments: args },
      }));
    const complete = !problems.some(cutsTheReply);
    return { message, finishReason: this.finish?.reason ?? null, usage: this.usage, complete, problems };
  }

  private readFrame(data: string, event: string | undefined): void {
    if (this.done || data === "") return;
    const parsed = parseChunk(data);
    const isBareError = event === "error" && !(isRecord(parsed) && parsed.error != null);
    const chunk = isBareError ? { error: parsed ?? { message: data } } : parsed;
    const delta = this.push(chunk);
    if (delta) this.decoded.push(delta);
    if (isRecord(chunk)) return;
    if (data.trim() === "[DONE]") this.framing = "done";
    else this.note("malformed-frame", t("Frame {0} is not a JSON object: {1}", this.frame, excerpt(data)));
  }

  private merge(delta: Record<string, unknown>): Delta | undefined {
    const reasoning = this.reasoning.merge(delta, this.frame);
    let added: Delta | undefined = reasoning === "" ? undefined : { reasoning };
    if (typeof delta.content === "string" && delta.content !== "") {
      this.content.append(delta.content, this.frame);
      (added ??= {}).content = delta.content;
    }
    if (Array.isArray(delta.tool_calls) && delta.tool_calls.length > 0)
      (added ??= {}).calls = delta.tool_calls
        .filter(isRecord)
        .map((fragment) => this.calls.merge(fragment, this.frame));
    return added;
  }

  private noteError(error: unknown): void {
    this.serverError ??= error;
    const words = isRecord(error) && typeof error.message === "string" ? error.message : JSON.stringify(error);
    this.note("server-error", t("The server reported an error: {0}", excerpt(words, 300)));
  }

  private note(kind: StreamProblem["kind"], message: string): void {
    this.problems.push({ kind, message, frame: this.frame });
  }

  private *endingProblems(): Iterable<StreamProblem> {
    const last = this.frame || undefined;
    if (this.framing === "open")
      yield {
        kind: "missing-end",
        message: t("The stream stops without data: [DONE], so the reply may be cut off."),
        frame: last,
      };
    else if (!this.finish)
      yield { kind: "missing-end", message: t("The reply has no finish_reason, so it may be cut off."), frame: last };
    const { reason, frame } = this.finish ?? {};
    if (reason === "length")
      yield { kind: "length", message: t("The reply ran out of tokens before it was finished."), frame };
    if (reason === "error" || reason === "content_filter")
      yield { kind: "server-error", message: t('The server ended the reply with finish_reason "{0}".', reason), frame };
    if (this.calls.firstFrameWithoutIndex !== undefined) {
      yield {
        kind: "missing-index",
        message: t("Tool call fragments came without an index, and were merged in order of arrival."),
        frame: this.calls.firstFrameWithoutIndex,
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
