/** One request and its response, on their way through. Nothing here parses them, or waits for the recorder unasked. */
import { type Agent, type ClientRequest, type IncomingMessage, STATUS_CODES, type ServerResponse } from "node:http";
import { t } from "@vscode/l10n";
import { messageOf } from "../api/text";
import { openRequest } from "../session/transport";
import { decodeWhole } from "./decode";
import { clientHeaders, corsHeaders, upstreamHeaders } from "./headers";
import { MOST_BODY_BYTES, type Observer } from "./observation";
import {
  type LocalRefusal,
  beginsWithSafeModel,
  refuseForeignKey,
  refuseForeignModel,
  refuseStranger,
  secretsOf,
} from "./safety";
import { Witness } from "./witness";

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
  private readonly witness: Witness;
  /** The client holds its body back until it is asked for it. */
  private awaitsContinue: boolean;

  constructor(
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    private readonly route: Route,
    ids: { id: number; connection: number },
  ) {
    this.witness = new Witness(request, route.observer, ids);
    this.awaitsContinue = request.headers.expect !== undefined && request.httpVersion === "1.1";
  }

  async run(): Promise<void> {
    const { request, response, route, witness } = this;
    const stranger = refuseStranger(request, route.allowedOrigins);
    if (stranger) return this.refuse(stranger, {});
    if (request.method === "OPTIONS" && request.headers["access-control-request-method"]) return this.allowPreflight();

    const foreignKey = route.toMoonshot ? refuseForeignKey(secretsOf(request)) : undefined;
    if (foreignKey) return this.refuse(foreignKey);
    response.on("close", () => witness.end({ how: "hung-up" }));
    const isJudged = route.enforce && witness.isChat;
    const mayBeForeign = route.toMoonshot && !witness.path.endsWith("/files");
    if (!mayBeForeign && !isJudged) return this.forward([]);

    // The key is in the head, so not even that is sent before the model is known and the guard has answered.
    const body = await this.readBody((start) => !isJudged && beginsWithSafeModel(start));
    const foreignModel = mayBeForeign ? refuseForeignModel(await this.decoded(body)) : undefined;
    if (foreignModel) return this.refuse(foreignModel);
    const reason = isJudged && request.readableEnded ? await witness.judge(body) : undefined;
    if (reason !== undefined) return this.answer({ status: 400, code: "loop_guard", message: reason });
    if (!response.destroyed) this.forward(body);
  }

  /** Leaves the rest unread if the first bytes are enough, or the body is too large. Never resolves if the client leaves. */
  private readBody(isEnough: (start: Buffer) => boolean): Promise<Buffer[]> {
    this.askForBody();
    return new Promise((resolve) => {
      const body: Buffer[] = [];
      let bytes = 0;
      const finish = () => {
        this.request.off("data", take).off("end", finish).pause();
        resolve(body);
      };
      const take = (chunk: Buffer) => {
        bytes += chunk.length;
        if ((body.push(chunk) === 1 && isEnough(chunk)) || bytes > MOST_BODY_BYTES) finish();
      };
      this.request.on("data", take).on("end", finish);
    });
  }

  private askForBody(): void {
    if (this.awaitsContinue) this.response.writeContinue();
    this.awaitsContinue = false;
  }

  private async decoded(body: Buffer[]): Promise<Buffer[]> {
    const encoding = this.request.headers["content-encoding"];
    return encoding === undefined
      ? body
      : decodeWhole(body, encoding).then(
          (whole) => [whole],
          () => body,
        );
  }

  /** `start` is the part of the body that has been read already. */
  private forward(start: readonly Buffer[]): void {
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
    this.sendBody(upstream, start);
    this.witness.seeRequest(start);
  }

  private sendBody(upstream: ClientRequest, start: readonly Buffer[]): void {
    const { request } = this;
    for (const chunk of start) upstream.write(chunk);
    if (request.readableEnded) return void upstream.end();
    const resume = () => request.resume();
    request.pipe(upstream).on("close", resume);
    // Once the response is whole, Node no longer passes the socket's drain on, and the rest of the body would stall.
    upstream.on("response", ({ socket }) => {
      socket.on("drain", resume);
      upstream.on("close", () => socket.off("drain", resume));
    });
  }

  private passBack(answer: IncomingMessage): void {
    const { response } = this;
    const { statusCode: status = 502, statusMessage } = answer;
    response.sendDate = false;
    response.writeHead(status, statusMessage, clientHeaders(answer, corsHeaders(this.request)));
    // The head goes out with the first bytes if they are here already, and by itself if they are not.
    setImmediate(() => answer.readableDidRead || response.writableEnded || response.flushHeaders());
    answer.on("end", () => response.addTrailers(answer.trailers));
    answer.pipe(response);
    answer.on("error", () => {
      this.witness.end({ how: "cut" });
      // The client gets all that came, and then a broken connection, as it would without us.
      response.flushHeaders();
      response.socket?.destroySoon();
    });
    this.witness.seeResponse(answer, status);
  }

  private failToReach(error: NodeJS.ErrnoException): void {
    if (this.response.headersSent || this.response.destroyed) return;
    const detail = messageOf(error) || (error.code ?? "");
    const message = t("Could not reach {0}: {1}", this.route.upstream.host, detail);
    this.witness.seeUnreachable(detail, message);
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
    this.witness.note({ status: refusal.status, refusal: refusal.message });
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
}
