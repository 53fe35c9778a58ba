export const user = (content = "Hello.") => ({ role: "user", content });
export const says = (content = "Hello.", more = {}) => ({ role: "assistant", reasoning_content: "", content, ...more });
export const call = (id, name = "search", args: unknown = "{}") => ({
  id,
  type: "function",
  function: { name, arguments: args },
});
export const asks = (...calls) => ({
  role: "assistant",
  reasoning_content: "",
  tool_calls: calls.map((each) => (typeof each === "string" ? call(each) : each)),
});
export const result = (id, content = "Found.", more = {}) => ({ role: "tool", tool_call_id: id, content, ...more });
export const tool = (name, parameters: unknown = { type: "object" }) => ({
  type: "function",
  function: { name, parameters },
});
export const kimi = (messages, more = {}) => ({ model: "kimi-k3", messages, ...more });

/** The same messages as source text, for snippets of code. */
export const USER = `{ role: "user", content: "Hi" }`;
export const ASKS = `{ role: "assistant", reasoning_content: "", tool_calls: [{ id: "a", type: "function", function: { name: "search", arguments: "{}" } }] }`;
export const RESULT = `{ role: "tool", tool_call_id: "a", content: "ok" }`;
export const ORPHAN = `{ role: "tool", tool_call_id: «"a"», content: "ok" }`;
