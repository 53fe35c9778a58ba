import { changed, finds, fixes, jsLoop, jsRound, offersNoFix, pyLoop, pyRound, silent, toAnyone, typed } from "./agent";

const WARNING = "warning loop-drops-reasoning";
const ANSWER_JS = `for (const call of reply.tool_calls) messages.push({ role: "tool", tool_call_id: call.id, content: "ok" });`;

describe("loop-drops-reasoning", () => {
  const python = pyRound`
    messages.append({
        "role": "assistant",
        «"tool_calls": reply.tool_calls»,
    })
    for call in reply.tool_calls:
        messages.append({"role": "tool", "tool_call_id": call.id, "content": "ok"})`;
  const script = jsRound`
    messages.push({ role: "assistant", «tool_calls: reply.tool_calls» });
    ${ANSWER_JS}`;
  const streamed = pyLoop`
    thought, calls = "", []
    for chunk in STREAM:
        delta = chunk.choices[0].delta
        thought += getattr(delta, "reasoning_content", None) or ""
        for piece in delta.tool_calls or []:
            if piece.id:
                calls.append(piece)
            calls[piece.index].function.arguments += piece.function.arguments
    messages.append({"role": "assistant", «"tool_calls": calls»})
    for call in calls:
        messages.append({"role": "tool", "tool_call_id": call.id, "content": "ok"})`;

  it("finds a rebuilt reply, and passes its reasoning on in each language", async () => {
    await finds(python, WARNING);
    await fixes(
      python,
      '            "tool_calls"',
      '            "reasoning_content": getattr(reply, "reasoning_content", ""),\n            "tool_calls"',
    );
    await finds(script, WARNING);
    await fixes(script, "tool_calls: ", "reasoning_content: reply.reasoning_content, tool_calls: ");
    await fixes(
      typed(script),
      "tool_calls: ",
      "...{ reasoning_content: (reply as { reasoning_content?: string }).reasoning_content }, tool_calls: ",
    );
  });

  it("passes on the reasoning that a stream has collected", async () => {
    await finds(streamed, WARNING);
    await fixes(streamed, '"tool_calls": calls', '"reasoning_content": thought, "tool_calls": calls');
  });

  it("has no fix where nothing has collected it", () => offersNoFix(changed(streamed, /thought \+=.*/, "pass")));

  it("finds reasoning of which only the last fragment is kept", async () => {
    const lastOnly = changed(
      changed(streamed, "thought +=", "thought ="),
      '«"tool',
      '"reasoning_content": thought, «"tool',
    );
    await finds(lastOnly, WARNING);
  });

  it("finds reasoning that is stripped", async () => {
    await finds(
      changed(
        python,
        /messages\.append\(\{\n[^]*?\}\)/,
        '«messages.append(reply.model_dump(exclude={"reasoning_content"}))»',
      ),
      WARNING,
    );
    await finds(
      jsRound`
      const { reasoning_content, ...rest } = reply;
      «messages.push(rest);»
      ${ANSWER_JS}`,
      WARNING,
    );
  });

  it("finds the SDK's stream helper, unless the reasoning is collected beside it", async () => {
    const file = jsLoop`
      const stream = «client.chat.completions.stream({ model: "kimi-k3", messages, tools })»;
      const reply = await stream.finalMessage();
      messages.push(reply);
      ${ANSWER_JS}`;
    await finds(file, WARNING);
    const collect = `let thought = "";
    stream.on("chunk", (chunk) => (thought += chunk.choices[0].delta.reasoning_content ?? ""));
    const reply = { ...(await stream.finalMessage()), reasoning_content: thought };`;
    await silent(changed(file, /const reply.*/, collect));
  });

  it("needs a Kimi model that thinks", async () => {
    await silent(toAnyone(python));
    await silent(changed(changed(python, "kimi-k3", "kimi-k2-0905-preview"), /https:[^"]*/, "https://example.com/v1"));
  });

  it("is silent where other code may add it, or the author wrote it out", async () => {
    await silent(changed(script, '"assistant", ', '"assistant", ...extras(reply), '));
    await silent(changed(script, '"assistant", ', '"assistant", reasoning_content: "", '));
  });
});
