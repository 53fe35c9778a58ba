import { UNKNOWN_KEYS, Unknown } from "../../src/lint/data";
import { tool } from "../support/messages";
import { accepts, ask, reports } from "./cases";

describe("invalid-tool", () => {
  const one = (value) => ask({ tools: [value] });
  const { function: definition } = tool("search");
  const right = one(tool("search"));

  reports("invalid-tool", {
    "Anthropic's form in a Chat Completions request": [
      ask({ max_completion_tokens: 32000, tools: [{ name: "search", input_schema: { type: "object" } }] }),
      "error 0.name",
      ask({ max_completion_tokens: 32000, tools: [tool("search")] }),
    ],
    "a flat tool": [one({ type: "function", ...definition }), "error 0.name", right],
    "a bare function": [one(definition), "error 0.name", right],
    "an MCP tool": [
      one({ name: "search", inputSchema: { type: "object" }, title: "Search" }),
      "error 0.name",
      one({ ...tool("search"), title: "Search" }),
    ],
    "no type": [one({ function: definition }), "error 0.type", right],
    "a wrong type": [one({ type: "tool", function: definition }), "error 0.type", right],
    "a built-in of another vendor": [one({ type: "web_search" }), "error 0.type"],
    "no name": [one({ type: "function", function: {} }), "error function.name"],
    "a strict that is no boolean": [
      one({ type: "function", function: { ...definition, strict: "true" } }),
      "error strict",
    ],
    "a string": [one("search"), "error tools.0"],
  });
  accepts({
    "a plugin": one({ type: "plugin" }),
    "an unknown definition": one({ type: "function", function: new Unknown("definition") }),
    "a spread": one({ name: "search", [UNKNOWN_KEYS]: "...rest" }),
    "the Responses API": { model: "kimi-k3", input: "Hi", tools: [{ type: "function", ...definition }] },
    "an app's own list": { model: "kimi-k3", tools: ["search"] },
  });
});
