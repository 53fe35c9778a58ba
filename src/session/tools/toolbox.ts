/** A session's real tools: its commands, and its MCP servers for as long as they run. */
import path from "node:path";
import { t } from "@vscode/l10n";
import { messageOf } from "../../api/text";
import { type Ending, type Launch, type McpServer, launchId } from "../../timeline/events";
import type { Timeline } from "../../timeline/state";
import type { Lens, ProcessSpec } from "../lens";
import { catalogueOf } from "../mcp/catalogue";
import { McpClient } from "../mcp/client";
import { loadSdk } from "../mcp/sdk";
import { type KeyMask, sessionMask } from "../secrets";
import type { Connection } from "../transport";
import { runCommand } from "./command";
import { DEFAULT_LIMITS, type ToolLimits, type ToolOutcome, type ToolRun } from "./run";

export interface RealTool {
  launch: Launch;
  repeatable: boolean;
  keyFields: readonly string[] | undefined;
  limits: ToolLimits;
  run(run: ToolRun): Promise<ToolOutcome>;
}

export interface ToolboxOptions {
  connection: Connection;
  /** Asked before anything is started. Without it, nothing is. */
  approves?: (launch: Launch) => boolean;
}

export class Toolbox {
  private readonly clients = new Map<string, McpClient>();
  private closing: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: ToolboxOptions) {}

  approves(launch: Launch): boolean {
    return this.options.approves?.(launch) ?? false;
  }

  /** Starts the servers that do not run yet. Gives what they all offer, or why the session cannot go on. */
  async startServers(lens: Lens, timeline: Timeline, signal: AbortSignal): Promise<McpServer[] | Ending> {
    const launches = [...lens.mcpServers].map(([name, spec]) => this.launchOf("mcp", name, spec, timeline));
    const unapproved = launches.filter((launch) => !this.approves(launch));
    if (unapproved.length > 0) {
      const names = unapproved.map(({ name }) => name).join(", ");
      return {
        kind: "consent",
        launches: unapproved,
        reason: t("These MCP servers have not been approved: {0}.", names),
      };
    }
    const started = await Promise.all(launches.map((launch) => this.listing(launch, signal)));
    signal.throwIfAborted();
    const failed = started.find((each) => "kind" in each);
    return (
      failed ??
      catalogueOf(
        started.filter((each) => "listed" in each),
        timeline,
      )
    );
  }

  find(name: string, lens: Lens, timeline: Timeline): RealTool | undefined {
    const own = lens.tools.get(name);
    if (own?.process) {
      const launch = this.launchOf("command", name, own.process, timeline);
      return {
        launch,
        repeatable: own.repeatable ?? false,
        keyFields: own.idempotencyKey,
        limits: { ...DEFAULT_LIMITS, ...own.limits },
        run: async (run) => this.masked(await runCommand(launch, run, this.mask)),
      };
    }
    for (const server of timeline.servers) {
      const tool = server.tools.find((each) => (each.alias ?? each.name) === name && !each.disabled);
      const spec = lens.mcpServers.get(server.name);
      if (!tool || !spec) continue;
      const launch = this.launchOf("mcp", server.name, spec, timeline);
      return {
        launch,
        repeatable: own?.repeatable ?? spec.repeatable ?? tool.readOnly,
        keyFields: own?.idempotencyKey,
        limits: { ...DEFAULT_LIMITS, ...spec.limits, ...own?.limits },
        run: async (run) => {
          // An earlier call may have brought the server down.
          const client = await this.clientFor(launch, run.signal).catch(messageOf);
          if (typeof client !== "string") return this.masked(await client.call(tool.name, run));
          return this.masked({
            kind: "not-started",
            content: `Error: the tool's server could not be started: ${client}`,
          });
        },
      };
    }
    return undefined;
  }

  /** Ends every server. They start again when they are next needed. */
  async close(): Promise<void> {
    const clients = [...this.clients.values()];
    this.clients.clear();
    await (this.closing = Promise.all([this.closing, ...clients.map((client) => client.close())]));
  }

  private get mask(): KeyMask {
    return sessionMask(this.options.connection.apiKey);
  }

  private launchOf(kind: Launch["kind"], name: string, { command, cwd, env }: ProcessSpec, timeline: Timeline): Launch {
    const folder = path.resolve(timeline.folder ?? "", cwd ?? "");
    return { kind, name, command, folder, env, simulated: this.options.connection.simulated };
  }

  private async listing(launch: Launch, signal: AbortSignal): Promise<{ name: string; listed: unknown[] } | Ending> {
    const { name } = launch;
    try {
      return { name, listed: await (await this.clientFor(launch, signal)).tools(signal) };
    } catch (error) {
      const detail = this.mask.text(this.clients.get(clientKey(launch))?.errorOutput ?? "") || undefined;
      const reason = t("The MCP server {0} did not start: {1}", name, this.mask.text(messageOf(error)));
      return { kind: "server-failed", server: name, detail, reason };
    }
  }

  private async clientFor(launch: Launch, signal: AbortSignal): Promise<McpClient> {
    const known = this.clients.get(clientKey(launch));
    if (known?.isOpen) return known;
    const [sdk] = await Promise.all([loadSdk(), this.closing, known?.close()]);
    signal.throwIfAborted();
    const client = new McpClient(sdk, launch, this.mask);
    this.clients.set(clientKey(launch), client);
    await client.connect(signal);
    return client;
  }

  private masked(outcome: ToolOutcome): ToolOutcome {
    return outcome.kind === "cut-short" ? outcome : { ...outcome, content: this.mask.text(outcome.content) };
  }
}

function clientKey(launch: Launch): string {
  return launch.name + launchId(launch);
}
