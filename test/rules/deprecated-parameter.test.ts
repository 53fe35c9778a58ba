import { Unknown } from "../../src/lint/data";
import { asks, call, kimi, result, tool, user } from "../support/messages";
import { accepts, ask, reports } from "./cases";

describe("deprecated-parameter", () => {
  const functions = [tool("search").function];
  const tools = [tool("search")];
  const builtIn = { type: "builtin_function", function: { name: "$web_search" } };

  reports("deprecated-parameter", {
    "functions and function_call, once": [
      ask({ functions, function_call: "auto" }),
      "warning functions",
      ask({ tools, tool_choice: "auto" }),
    ],
    "a forced function": [
      ask({ functions, function_call: { name: "search" } }),
      "warning functions",
      ask({ tools, tool_choice: "required" }),
    ],
    "functions beside tools": [
      ask({ functions, tools: [tool("open")] }),
      "warning functions",
      ask({ tools: [tool("open"), ...tools] }),
    ],
    "function_call alone": [
      ask({ tools, function_call: "none" }),
      "warning function_call",
      ask({ tools, tool_choice: "none" }),
    ],
    "$web_search, and its first call": [
      kimi([user(), asks(call("a", "$web_search"), call("b", "$web_search")), result("a"), result("b")], {
        tools: [builtIn],
      }),
      ["warning tools.0.function.name", "warning tool_calls.0.function.name"],
    ],
    max_tokens: [ask({ max_tokens: 2000 }), "hint max_tokens", ask({ max_completion_tokens: 2000 })],
    "max_tokens that is outranked": [
      ask({ max_tokens: 1, max_completion_tokens: 2000 }),
      "hint max_tokens",
      ask({ max_completion_tokens: 2000 }),
    ],
  });
  accepts({ "a request that may go to any vendor": ask({ model: new Unknown("model"), max_tokens: 2000 }) });
});
