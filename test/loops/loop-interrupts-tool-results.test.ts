import { finds, jsRound, py, pyRound, silent } from "./agent";

const WARNING = "warning loop-interrupts-tool-results";

describe("loop-interrupts-tool-results", () => {
  it("finds a message before the results, or among them", async () => {
    await finds(
      jsRound`
      messages.push(reply, «{ role: "system", content: "Mind the budget." }»);
      for (const call of reply.tool_calls) messages.push({ role: "tool", tool_call_id: call.id, content: "ok" });`,
      WARNING,
    );
    await finds(
      pyRound`
      messages.append(reply)
      for call in reply.tool_calls:
          messages.append({"role": "tool", "tool_call_id": call.id, "content": "ok"})
          if call.function.name == "screenshot":
              messages.append(«{"role": "user", "content": execute(call)}»)`,
      WARNING,
    );
  });

  it("finds a message that a tool appends", async () => {
    await finds(
      py`
      messages = []
      def open_file(path):
          messages.append(«{"role": "system", "content": read(path)}»)
          return "Opened."
      def step():
          reply = SEND.choices[0].message
          messages.append(reply)
          for call in reply.tool_calls:
              output = open_file(json.loads(call.function.arguments)["path"])
              messages.append({"role": "tool", "tool_call_id": call.id, "content": output})`,
      WARNING,
    );
  });

  it("finds a reply that is appended once for each call", async () => {
    await finds(
      pyRound`
      for call in reply.tool_calls:
          «messages.append(reply)»
          messages.append({"role": "tool", "tool_call_id": call.id, "content": "ok"})`,
      WARNING,
    );
  });

  it("is silent on a message that waits for the last result", async () => {
    await silent(jsRound`
      const images = [];
      messages.push(reply);
      for (const [at, call] of reply.tool_calls.entries()) {
        messages.push({ role: "tool", tool_call_id: call.id, content: "ok" });
        images.push({ role: "user", content: await execute(call) });
        if (at === reply.tool_calls.length - 1) messages.push({ role: "user", content: "Go on." });
      }
      messages.push(...images);`);
  });

  it("points at the call of a helper that only appends", () =>
    finds(
      jsRound`
      const say = (content) => messages.push({ role: "user", content });
      messages.push(reply);
      «say("Working.");»
      for (const { id } of reply.tool_calls) messages.push({ role: "tool", tool_call_id: id, content: "ok" });`,
      "warning loop-interrupts-tool-results",
    ));
});
