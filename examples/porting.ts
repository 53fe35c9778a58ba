// This request is for another vendor, so Kimi Lens leaves it alone.
// To see what Kimi would refuse, click {} in the status bar and choose "Check as Kimi".
export const request = {
  model: "gpt-4o",
  messages: [
    { role: "user", content: "What is on my calendar?" },
    {
      role: "assistant",
      tool_calls: [{ id: "call_1", type: "function", function: { name: "list_events", arguments: "{}" } }],
    },
    { role: "system", content: "The user's time zone is Europe/Oslo." },
    { role: "tool", tool_call_id: "call_1", content: "Dentist at 14:00" },
  ],
};
