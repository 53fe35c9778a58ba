/** Passes what MCP servers offer through the linter, since one tool that Kimi refuses would fail every request. */
import { type JsonObject, isRecord } from "../../api/json";
import { refusalsOfTool } from "../../lint/lint";
import { validFormOf } from "../../lint/rules/invalid-tool-name";
import { VALID_TOOL_NAME, declaredTools } from "../../lint/tools";
import type { McpServer, McpTool } from "../../timeline/events";
import type { Timeline } from "../../timeline/state";

export function catalogueOf(servers: readonly { name: string; listed: unknown[] }[], timeline: Timeline): McpServer[] {
  const catalogue = servers.map(({ name, listed }) => ({ name, tools: toolsIn(listed) }));
  giveAliases(catalogue, timeline);
  for (const tool of catalogue.flatMap(({ tools }) => tools)) {
    const { name, alias = name, description, parameters } = tool;
    const refusal = refusalsOfTool({ name: alias, description, parameters }).find(
      ({ rule }) => (timeline.rules?.[rule] ?? "error") === "error",
    );
    if (refusal) tool.disabled = { rule: refusal.rule, message: refusal.message };
  }
  return catalogue;
}

function toolsIn(listed: unknown[]): McpTool[] {
  const tools = new Map<string, McpTool>();
  for (const { name, description, inputSchema, annotations } of listed.filter(isRecord)) {
    if (typeof name !== "string") continue;
    tools.set(name, {
      name,
      ...(typeof description === "string" && { description }),
      ...(inputSchema != null && { parameters: inputSchema as JsonObject }),
      readOnly: isRecord(annotations) && annotations.readOnlyHint === true,
    });
  }
  return [...tools.values()];
}

function giveAliases(catalogue: McpServer[], { request, servers: known }: Timeline): void {
  const taken = new Set(declaredTools(request).map(({ name }) => name));
  let nameless = catalogue.flatMap(({ name: server, tools }) => tools.map((tool) => ({ server, tool })));
  const offer = (nameFor: (server: string, tool: string) => string | undefined) => {
    nameless = nameless.filter(({ server, tool }) => {
      const name = nameFor(server, tool.name);
      if (name === undefined || taken.has(name) || !VALID_TOOL_NAME.test(name)) return true;
      taken.add(name);
      if (name !== tool.name) tool.alias = name;
      return false;
    });
  };
  // A tool keeps the name that the history and its idempotency keys know it by.
  offer((server, tool) => {
    const before = known.find(({ name }) => name === server)?.tools.find(({ name }) => name === tool);
    return before && (before.alias ?? before.name);
  });
  offer((_, tool) => tool);
  offer((_, tool) => validFormOf(tool));
  offer((server, tool) => validFormOf(`${server} ${tool}`));
  for (let number = 2; nameless.length > 0; number++)
    offer((server, tool) => `${(validFormOf(`${server} ${tool}`) ?? "tool").slice(0, 56)}_${number}`);
}
