/** One MCP server over stdio. Replies are read loosely, so that one odd tool does not cost the others. */
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { t } from "@vscode/l10n";
import { version } from "../../../package.json";
import { isRecord, parseExact, stringifyExact } from "../../api/json";
import { messageOf } from "../../api/text";
import type { Launch } from "../../timeline/events";
import type { KeyMask } from "../secrets";
import { type ToolOutcome, type ToolRun, capped } from "../tools/run";
import type { Sdk } from "./sdk";
import { ProcessTransport } from "./transport";

/** `npx` may have to download the server first. */
const START_TIMEOUT_MS = 120_000;

export class McpClient {
  isOpen = false;
  private readonly client: Client;
  private readonly transport: ProcessTransport;
  private listed: unknown[] | undefined;

  constructor(
    private readonly sdk: Sdk,
    launch: Launch,
    mask: KeyMask,
  ) {
    this.client = new sdk.Client({ name: "kimi-lens", version });
    this.transport = new ProcessTransport(sdk, launch, mask);
    this.client.onclose = () => (this.isOpen = false);
    this.client.setNotificationHandler(sdk.ToolListChangedNotificationSchema, () => (this.listed = undefined));
  }

  get errorOutput(): string {
    return this.transport.errorOutput.trim();
  }

  async connect(signal: AbortSignal): Promise<void> {
    const { ConnectionClosed, RequestTimeout } = this.sdk.ErrorCode;
    try {
      await during(signal, (own) => this.client.connect(this.transport, { signal: own, timeout: START_TIMEOUT_MS }));
    } catch (cause) {
      const code = isRecord(cause) ? cause.code : undefined;
      if (code === ConnectionClosed) throw new Error(t("It ended before it had answered."), { cause });
      if (code === RequestTimeout)
        throw new Error(t("It gave no answer within {0} seconds.", START_TIMEOUT_MS / 1000), { cause });
      throw cause;
    }
    this.isOpen = true;
  }

  async tools(signal: AbortSignal): Promise<unknown[]> {
    if (this.listed) return this.listed;
    const pages = new Map<unknown, unknown>();
    let cursor: unknown;
    // A server with no tools need not know the method, and a faulty one may give the same cursor for ever.
    while (this.client.getServerCapabilities()?.tools && !pages.has(cursor)) {
      const request = { method: "tools/list", params: typeof cursor === "string" ? { cursor } : {} };
      const page = await during(signal, (own) => this.client.request(request, this.sdk.ResultSchema, { signal: own }));
      pages.set(cursor, page.tools);
      cursor = typeof page.nextCursor === "string" ? page.nextCursor : undefined;
    }
    return (this.listed = [...pages.values()].flat());
  }

  async call(name: string, run: ToolRun): Promise<ToolOutcome> {
    const _meta = { "kimi-lens/executionId": run.executionId, "kimi-lens/idempotencyKey": run.idempotencyKey };
    const request = { method: "tools/call", params: { name, arguments: parseExact(run.arguments), _meta } };
    const timeout = run.timeoutSeconds * 1000;
    const finished = (text: string) =>
      ({ kind: "finished", content: capped(Buffer.from(text), run.maxOutputBytes) }) as const;
    try {
      const result = await during(run.signal, (signal) =>
        this.client.request(request, this.sdk.ResultSchema, { signal, timeout }),
      );
      return finished(textOf(result));
    } catch (error) {
      const timedOut = isRecord(error) && error.code === this.sdk.ErrorCode.RequestTimeout;
      if (this.isOpen && !timedOut && !run.signal.aborted) return finished(`Error: ${messageOf(error)}`);
      // Left running, it could make the write after the user has been asked whether to make it again.
      await this.close(0);
      return { kind: "cut-short" };
    }
  }

  close(graceMs?: number): Promise<void> {
    this.isOpen = false;
    return this.transport.close(graceMs);
  }
}

/** The SDK never takes its listener off a signal, and would later cancel requests that are long answered. */
async function during<T>(signal: AbortSignal, step: (own: AbortSignal) => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const own = new AbortController();
  const abort = () => own.abort();
  signal.addEventListener("abort", abort);
  try {
    return await step(own.signal);
  } finally {
    signal.removeEventListener("abort", abort);
  }
}

function textOf({ content, structuredContent, isError }: Record<string, unknown>): string {
  const parts = (Array.isArray(content) ? content : []).filter(isRecord).map((part) => {
    const { text, uri, mimeType } = isRecord(part.resource) ? part.resource : part;
    if (typeof text === "string") return text;
    return `[${[part.type, mimeType, uri].filter((word) => typeof word === "string").join(" ")}, not shown]`;
  });
  const text = parts.length === 0 && structuredContent != null ? stringifyExact(structuredContent) : parts.join("\n");
  return isError === true && !/^error\b/i.test(text) ? `Error: ${text}` : text;
}
