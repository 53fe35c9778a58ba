/** Tells the observer of one exchange: a chat request and then its response, or one line for anything else. */
import type { IncomingMessage } from "node:http";
import { requestIdOf } from "../session/transport";
import {
  type EndSeen,
  MOST_BODY_BYTES,
  type Observer,
  type OtherSeen,
  type RequestSeen,
  type Sight,
} from "./observation";
import { secretsOf } from "./safety";

type Outcome = Pick<OtherSeen, "status" | "refusal">;

export class Witness {
  /** Without the query. */
  readonly path: string;
  readonly isChat: boolean;
  /** How far the observer has been told. */
  private told: "nothing" | "request" | "all" = "nothing";
  private body: Buffer[] = [];
  /** A response may come before its request is whole, and then waits here. */
  private readonly early: Sight[] = [];
  private keptBytes = 0;

  constructor(
    private readonly request: IncomingMessage,
    private readonly observer: Observer,
    private readonly ids: { id: number; connection: number },
  ) {
    this.path = (request.url ?? "").replace(/[?#].*/, "");
    this.isChat = request.method === "POST" && /\/chat\/completions\/?$/.test(this.path);
  }

  /** Resolves with the reason to refuse the request, if there is one. */
  async judge(body: Buffer[]): Promise<string | undefined> {
    this.told = "request";
    try {
      return await this.observer.judge({ ...this.requestSeen(body), id: this.ids.id, at: Date.now() });
    } catch {
      return undefined;
    }
  }

  /** `start` is the part of the body that has been read already. */
  seeRequest(start: readonly Buffer[]): void {
    if (!this.isChat || this.told !== "nothing") return;
    const keep = (chunk: Buffer) => this.hasRoom(chunk.length) && this.body.push(chunk);
    for (const chunk of start) keep(chunk);
    if (this.request.readableEnded) this.tellRequest();
    else this.request.on("data", keep).on("end", () => this.tellRequest());
  }

  seeResponse(answer: IncomingMessage, status: number): void {
    const { headers } = answer;
    const [contentType, encoding] = [headers["content-type"], headers["content-encoding"]];
    this.afterRequest({ type: "response", status, contentType, encoding, requestId: requestIdOf(headers) });
    this.unlessRead({ status });
    answer.on("data", (chunk: Buffer) => this.afterRequest({ type: "data", chunks: [chunk] }, chunk.length));
    answer.on("end", () => this.end({ how: "whole" }));
  }

  seeUnreachable(detail: string, refusal: string): void {
    this.end({ how: "unreachable", detail });
    this.unlessRead({ status: 502, refusal });
  }

  /** Only the first ending counts. */
  end(ending: Omit<EndSeen, "type">): void {
    this.afterRequest({ type: "end", ...ending });
  }

  note(outcome: Outcome): void {
    if (this.told !== "nothing") return;
    const { request } = this;
    // The target of a request to an HTTP proxy may hold a password.
    const path = this.path.startsWith("/") ? this.path : "";
    this.tell({ type: "other", request: `${request.method ?? ""} ${path}`, secrets: secretsOf(request), ...outcome });
  }

  /** A request that is no chat, is too large, or is never finished, is only noted. */
  private unlessRead(outcome: Outcome): void {
    const note = () => this.note(outcome);
    const { request } = this;
    const { socket } = request;
    if (!this.isChat || request.readableEnded) return note();
    socket.once("close", note);
    request.once("end", () => {
      socket.off("close", note);
      note();
    });
  }

  private tellRequest(): void {
    if (this.told !== "nothing" || !this.hasRoom(0)) return;
    this.told = "request";
    for (const sight of [this.requestSeen(this.body), ...this.early.splice(0)]) this.tell(sight);
    this.body = [];
  }

  private afterRequest(sight: Sight, bytes = 0): void {
    if (this.told !== "nothing") this.tell(sight);
    else if (this.hasRoom(bytes)) this.early.push(sight);
  }

  private hasRoom(bytes: number): boolean {
    return (this.keptBytes += bytes) <= MOST_BODY_BYTES;
  }

  private requestSeen(body: Buffer[]): RequestSeen {
    const { headers } = this.request;
    return {
      type: "request",
      path: this.path,
      body,
      encoding: headers["content-encoding"],
      secrets: secretsOf(this.request),
      connection: this.ids.connection,
      retry: Number(headers["x-stainless-retry-count"]) || undefined,
      helper: headers["x-stainless-helper-method"]?.toString(),
    };
  }

  private tell(sight: Sight): void {
    if (this.told === "all") return;
    if (sight.type === "end" || sight.type === "other") this.told = "all";
    try {
      this.observer.see({ ...sight, id: this.ids.id, at: Date.now() });
    } catch {
      // The user's traffic matters more than our record of it.
    }
  }
}
