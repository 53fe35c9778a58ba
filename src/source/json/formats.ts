/** Files that hold a request in a form of their own. Each is shown to the rules as the request that it stands for. */
import {
  type Data,
  type DataList,
  type DataObject,
  type Gap,
  type Path,
  Unknown,
  isList,
  isObject,
  valueAt,
} from "../../lint/data";
import { positionsWhere } from "../../lint/sift";
import type { Discovery } from "../discover";

/** Where the verifier's results and the Python SDK's debug log keep `extra_body`, beside the request. */
const EXTRA_BESIDE = new Map([
  ["request", "extra_body"],
  ["json_data", "extra_json"],
]);

/** The Python SDK sends the members of `extra_body` as part of the body, where they win over the others. */
export function withExtraBody(found: Discovery, root: Data): Discovery {
  const { request, body, path } = found;
  const beside = EXTRA_BESIDE.get(String(path.at(-1)));
  if (request.extra_body === undefined && beside === undefined) return found;
  const place = request.extra_body === undefined ? [...path.slice(0, -1), beside ?? ""] : [...path, "extra_body"];
  const extra = valueAt(root, place);
  if (!isObject(extra) || isList(found.value)) return found;
  const merged = ({ extra_body, ...own }: DataObject) => ({ ...own, ...extra });
  return {
    ...found,
    request: merged(request),
    body: merged(body),
    fromRoot: (within) => (Object.hasOwn(extra, within[0] ?? "") ? [...place, ...within] : found.fromRoot(within)),
  };
}

/** The runner of Moonshot's K2-Vendor-Verifier turns the role `_input` into `system`. */
export function withVerifierRoles(found: Discovery): Discovery {
  const { messages } = found.request;
  if (!isList(messages) || positionsWhere(messages, isVerifierInput).length === 0) return found;
  const sent = messages.map((message) => (isVerifierInput(message) ? { ...message, role: "system" } : message));
  return { ...found, request: { ...found.request, messages: sent }, body: { ...found.body, messages: sent } };
}

function isVerifierInput(message: Data | Gap): message is DataObject {
  return isObject(message) && message.role === "_input";
}

export function isMcpTool(tool: Data | Gap): tool is DataObject {
  return isObject(tool) && typeof tool.name === "string" && tool.inputSchema !== undefined;
}

/** The tools of an MCP `tools/list` result, as a client declares them to Kimi. */
export function mcpTools(list: DataList): { request: DataObject; within: (path: Path) => Path } {
  const tools = list.map((tool) =>
    isMcpTool(tool)
      ? { type: "function", function: { name: tool.name, description: tool.description, parameters: tool.inputSchema } }
      : new Unknown(""),
  );
  const within = ([key, index, wrapper, member, ...rest]: Path): Path => {
    if (key !== "tools" || (wrapper !== undefined && wrapper !== "function")) return [-1];
    if (index === undefined) return [];
    return member === undefined ? [index] : [index, member === "parameters" ? "inputSchema" : member, ...rest];
  };
  return { request: { tools }, within };
}
