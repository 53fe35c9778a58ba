// Three mistakes, each with a quick fix. Kimi Lens reads this file and never runs it.
const CALL_ID = "track_parcel:0";

const tools = [
  { type: "function", function: { name: "track_parcel", description: "The latest scan of a parcel." } },
  { type: "function", function: { name: "depot.hours", description: "When a depot is open." } },
];

const messages: object[] = [{ role: "system", content: "Reply in JSON." }];
messages.push({ role: "user", content: "Where is parcel PX4471?" });
messages.push({ role: "tool", tool_call_id: CALL_ID, content: "At the Gull Bay depot" });
messages.push({ role: "assistant", content: "{", partial: true });

export function ask(apiKey: string) {
  return fetch("https://api.moonshot.ai/v1/chat/completions", {
    method: "POST",
    headers: { Authorization: `Bearer ${apiKey}`, "Content-Type": "application/json" },
    body: JSON.stringify({ model: "kimi-k3.1-pro", messages, tools, response_format: { type: "json_object" } }),
  });
}
