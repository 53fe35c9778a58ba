/** One request and its response, on their way through. Nothing here parses them, or waits for the recorder unasked. */
import { type Agent, type ClientRequest, type IncomingMessage, STATUS_CODES, type ServerResponse } from "node:http";
import { t } from "@vscode/l10n";
import { messageOf } from "../api/text";
import { openRequest, requestIdOf } from "../session/transport";
import { decodeWhole } from "./decode";
import { clientHeaders, corsHeaders, upstreamHeaders } from "./headers";
import { type EndSeen, MOST_BODY_BYTES, type Observer, type RequestSeen, type Sight } from "./observation";
import {
  type LocalRefusal,
  beginsWithSafeModel,
  refuseForeignKey,
  refuseForeignModel,
  refuseStranger,
  secretsOf,
} from "./safety";

export interface Route {
  upstream: URL;
  toMoonshot: boolean;
  allowedOrigins: readonly string[];
  enforce: boolean;
  observer: Observer;
  agent?: Agent;
  open?: typeof openRequest;
}

export class Passage {
  private readonly path: string;
  private readonly isChat: boolean;
  private body: Buffer[] = [];
  private bodyBytes = 0;
  /** The client holds its body back until it is asked for it. */
  private awaitsContinue: boolean;
  /** How far the observer has been told. */
  private told: "nothing" | "request" | "all" = "nothing";

  constructor(
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    private readonly route: Route,
    private readonly ids: { id: number; connection: number },
  ) {
    this.path = (request.url ?? "").replace(/[?#].*/, "");
    this.awaitsContinue = request.headers.expect !== undefined && request.httpVersion === "1.1";
    this.isChat = request.method === "POST" && /\/chat\/completions\/?$/.test(this.path);
  }

  async run(): Promise<void> {
    const { request, response, route } = this;
    const stranger = refuseStranger(request, route.allowedOrigins);
    if (stranger) return this.refuse(stranger, {});
    if (request.method === "OPTIONS" && request.headers["access-control-request-method"]) return this.allowPreflight();

    const foreignKey = route.toMoonshot ? refuseForeignKey(secretsOf(request)) : undefined;
    if (foreignKey) return this.refuse(foreignKey);
    response.on("close", () => this.end({ how: "hung-up" }));
    const isJudged = route.enforce && this.isChat;
    const mayBeForeign = route.toMoonshot && !this.path.endsWith("/files");
    if (!mayBeForeign && !isJudged) return this.forward();

    // The key is in the head, so not even that is sent before the model is known and the guard has answered.
    await this.readBody((start) => !isJudged && beginsWithSafeModel(start));
    const foreignModel = mayBeForeign ? refuseForeignModel(await this.decodedBody()) : undefined;
    if (foreignModel) return this.refuse(foreignModel);
    const reason = isJudged && request.readableEnded ? await this.judge() : undefined;
    if (reason !== undefined) return this.answer({ status: 400, code: "loop_guard", message: reason });
    if (!response.destroyed) this.forward();
  }

  /** Leaves the rest unread if the first bytes are enough, or the body is too large. Never resolves if the client leaves. */
  private readBody(isEnough: (start: Buffer) => boolean): Promise<void> {
    this.askForBody();
    return new Promise((resolve) => {
      const take = (chunk: Buffer) => {
        const mayGoOn = this.body.push(chunk) === 1 && isEnough(chunk);
        if ((this.bodyBytes += chunk.length) <= MOST_BODY_BYTES && !mayGoOn) return;
        this.request.off("data", take).pause();
        resolve();
      };
      this.request.on("data", take).on("end", resolve);
    });
  }

  private askForBody(): void {
    if (this.awaitsContinue) this.response.writeContinue();
    this.awaitsContinue = false;
  }

  private async decodedBody(): Promise<Buffer[]> {
    const { body } = this;
    const encoding = this.request.headers["content-encoding"];
    return encoding === undefined
      ? body
      : decodeWhole(body, encoding).then(
          (whole) => [whole],
          () => body,
        );
  }

  private forward(): void {
    const { request, route } = this;
    const { origin, host, protocol } = route.upstream;
    // The path is given apart from the URL, which would respell it. An HTTP proxy would take "//name/" for a server.
    const path = (route.agent && protocol === "http:" ? origin : "") + (request.url ?? "");
    const head = { method: request.method ?? "GET", path, headers: upstreamHeaders(request, host), agent: route.agent };
    const upstream = (route.open ?? openRequest)(route.upstream, head);
    // A client may also leave in the middle of its body, after it has had the whole response.
    const { socket } = request;
    const hangUp = () => upstream.destroy();
    socket.once("close", hangUp);
    upstream.on("close", () => socket.off("close", hangUp));
    upstream.on("continue", () => this.askForBody());
    upstream.on("error", (error) => this.failToReach(error));
    upstream.on("response", (answer) => {
      try {
        this.passBack(answer);
      } catch (error) {
        upstream.destroy(error as Error);
      }
    });
    this.sendBody(upstream);
  }

  private sendBody(upstream: ClientRequest): void {
    const { request } = this;
    for (const chunk of this.body) upstream.write(chunk);
    if (request.readableEnded) {
      upstream.end();
      return this.tellRequest();
    }
    request.pipe(upstream).on("close", () => request.resume());
    if (!this.isChat) return;
    request.on("data", (chunk: Buffer) => {
      if ((this.bodyBytes += chunk.length) <= MOST_BODY_BYTES) this.body.push(chunk);
    });
    request.on("end", () => this.tellRequest());
  }

  private passBack(answer: IncomingMessage): void {
    const { response } = this;
    const { statusCode: status = 502, statusMessage, headers } = answer;
    response.sendDate = false;
    response.writeHead(status, statusMessage, clientHeaders(answer, corsHeaders(this.request)));
    // The head goes out with the first bytes if they are here already, and by itself if they are not.
    setImmediate(() => answer.readableDidRead || response.writableEnded || response.flushHeaders());
    answer.on("end", () => response.addTrailers(answer.trailers));
    answer.pipe(response);
    answer.on("error", () => {
      this.end({ how: "cut" });
      // The client gets all that came, and then a broken connection, as it would without us.
      response.flushHeaders();
      response.socket?.destroySoon();
    });

    this.tellRequest();
    if (this.told !== "request") return this.tellOther({ status });
    const [contentType, encoding] = [headers["content-type"], headers["content-encoding"]];
    this.tell({ type: "response", status, contentType, encoding, requestId: requestIdOf(headers) });
    answer.on("data", (chunk: Buffer) => this.tell({ type: "data", chunks: [chunk] }));
    answer.on("end", () => this.end({ how: "whole" }));
  }

  private failToReach(error: NodeJS.ErrnoException): void {
    if (this.response.headersSent || this.response.destroyed) return;
    const detail = messageOf(error) || (error.code ?? "");
    const message = t("Could not reach {0}: {1}", this.route.upstream.host, detail);
    this.tellRequest();
    if (this.told === "request") this.end({ how: "unreachable", detail });
    else this.tellOther({ status: 502, refusal: message });
    this.answer({ status: 502, code: "upstream_unreachable", message });
  }

  private allowPreflight(): void {
    const { headers } = this.request;
    const allowed = {
      "access-control-allow-methods": headers["access-control-request-method"],
      "access-control-allow-headers": headers["access-control-request-headers"] ?? "",
    };
    this.response.writeHead(204, { ...corsHeaders(this.request), ...allowed }).end();
  }

  private refuse(refusal: LocalRefusal, cors?: Record<string, string>): void {
    this.tellOther({ status: refusal.status, refusal: refusal.message });
    this.answer(refusal, cors);
  }

  /** Only ever an error, and one that says whose it is. */
  private answer({ status, code, message }: LocalRefusal, cors = corsHeaders(this.request)): void {
    const isFinal = status < 500;
    const error = { message: `Kimi Lens: ${message}`, type: isFinal ? "invalid_request_error" : "server_error", code };
    this.request.unpipe().resume();
    this.response
      .writeHead(status, STATUS_CODES[status], {
        "content-type": "application/json",
        ...(isFinal && { "x-should-retry": "false" }),
        ...cors,
      })
      .end(JSON.stringify({ error }));
  }

  private async judge(): Promise<string | undefined> {
    this.told = "request";
    try {
      return await this.route.observer.judge({ ...this.requestSeen(), id: this.ids.id, at: Date.now() });
    } catch {
      return undefined;
    }
  }

  /** A request that is answered before it has all arrived, or that is too large, is noted but not read. */
  private tellRequest(): void {
    if (this.told === "nothing" && this.isChat && this.request.readableEnded && this.bodyBytes <= MOST_BODY_BYTES) {
      this.tell(this.requestSeen());
      this.told = "request";
    }
    if (this.told !== "nothing" || !this.isChat) this.body = [];
  }

  private requestSeen(): RequestSeen {
    const { headers } = this.request;
    return {
      type: "request",
      path: this.path,
      body: this.body,
      encoding: headers["content-encoding"],
      secrets: secretsOf(this.request),
      connection: this.ids.connection,
      retry: Number(headers["x-stainless-retry-count"]) || undefined,
      helper: headers["x-stainless-helper-method"]?.toString(),
    };
  }

  private tellOther(outcome: { status: number; refusal?: string }): void {
    // The target of a request to an HTTP proxy may hold a password.
    const path = this.path.startsWith("/") ? this.path : "";
    const { request } = this;
    this.tell({ type: "other", request: `${request.method ?? ""} ${path}`, secrets: secretsOf(request), ...outcome });
    this.told = "all";
  }

  private end(ending: Omit<EndSeen, "type">): void {
    if (this.told === "request") this.tell({ type: "end", ...ending });
    this.told = "all";
  }

  private tell(sight: Sight): void {
    if (this.told === "all") return;
    try {
      this.route.observer.see({ ...sight, id: this.ids.id, at: Date.now() });
    } catch {
      // The user's traffic matters more than our record of it.
    }
  }
}
