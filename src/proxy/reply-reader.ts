/** Reads the copy of one response, through the accumulator of sessions. */
import { t } from "@vscode/l10n";
import { type Failure, explainConnectionError, explainErrorResponse, explainStreamError } from "../api/errors";
import { tryParse } from "../api/json";
import { messageOf } from "../api/text";
import type { Usage } from "../api/wire";
import type { KeyMask } from "../session/secrets";
import { type Delta, type Reply, StreamAccumulator } from "../stream/accumulator";
import type { Settled } from "../timeline/watch/events";
import { Decoder } from "./decode";
import { type EndSeen, MOST_BODY_BYTES, type ResponseSeen } from "./observation";

export interface Failed {
  outcome: Exclude<Settled["outcome"], "answered">;
  failure: Failure;
  errorText?: string;
  usage?: Usage;
}

export type Reading = { outcome: "answered"; reply: Reply; streamed: boolean } | Failed;

/** A reply of a million tokens, each in a frame of its own, stays below this. */
const MOST_STREAM_BYTES = 3 * MOST_BODY_BYTES;

export class ReplyReader {
  status: number | undefined;
  private streamed = false;
  private decoder: Decoder | undefined;
  private unreadable: string | undefined;
  private readonly accumulator = new StreamAccumulator();
  private readonly whole: Buffer[] = [];

  constructor(
    private readonly upstream: string,
    private readonly wantsStream: boolean,
    private readonly mask: KeyMask,
  ) {}

  /** The client may send its next request as soon as this is so, before the response has ended. */
  get isDone(): boolean {
    return this.accumulator.done || this.unreadable !== undefined;
  }

  begin({ status, contentType = "", encoding }: ResponseSeen): void {
    this.status = status;
    this.streamed =
      this.isOk && (/event-stream/i.test(contentType) || (this.wantsStream && !/json|html/i.test(contentType)));
    try {
      this.decoder = new Decoder(encoding, this.streamed ? MOST_STREAM_BYTES : MOST_BODY_BYTES);
    } catch (error) {
      this.unreadable = messageOf(error);
    }
  }

  async read(chunks: readonly Uint8Array[]): Promise<Delta[]> {
    const bytes = await this.decoder
      ?.write(chunks)
      .catch((error: unknown) => void (this.unreadable = messageOf(error)));
    if (!bytes) return [];
    if (this.streamed) return this.accumulator.write(bytes);
    this.whole.push(bytes);
    return [];
  }

  end({ how, detail = "" }: Omit<EndSeen, "type">): Reading {
    const { accumulator, upstream: baseUrl, status, streamed } = this;
    this.decoder?.close();
    if (how === "unreachable") return { outcome: "failed", failure: explainConnectionError(detail, baseUrl) };
    if (how === "unread" || this.unreadable !== undefined) {
      return failed("unread", t("The reply was passed on, but could not be recorded."), this.unreadable ?? detail);
    }
    const text = new TextDecoder().decode(Buffer.concat(this.whole));
    if (status !== undefined && !this.isOk) {
      const errorText = this.mask.text(text);
      return { outcome: "failed", failure: explainErrorResponse({ status, body: errorText, baseUrl }), errorText };
    }

    if (!streamed) accumulator.push(tryParse(text));
    const reply = accumulator.end();
    const usage = reply.usage ?? undefined;
    if (accumulator.serverError !== undefined)
      return { outcome: "failed", failure: explainStreamError(accumulator.serverError, baseUrl), usage };
    // A client may leave at the finish_reason, and some hosts give none. Either way the client has its reply.
    const hasMessage = reply.message.content !== "" || reply.message.tool_calls !== undefined;
    if (reply.finishReason !== null || accumulator.done || (!streamed && hasMessage))
      return { outcome: "answered", reply, streamed };
    if (how === "hung-up")
      return failed(
        "hung-up",
        t("The client hung up before the reply was whole."),
        t("If that was a timeout, raise it: Kimi may think for minutes, and bills the request all the same."),
      );
    return how === "cut" || streamed
      ? failed(
          "failed",
          t("The reply was cut off."),
          t("The client got the same bytes. It should run no tool from them."),
        )
      : failed("failed", t("The response is no chat completion."), t("Check the base URL. It usually ends in /v1."));
  }

  private get isOk(): boolean {
    return this.status !== undefined && this.status >= 200 && this.status < 300;
  }
}

export function failed(outcome: Failed["outcome"], cause: string, nextStep: string): Failed {
  return { outcome, failure: { kind: "reply", cause, nextStep, retryable: false } };
}
