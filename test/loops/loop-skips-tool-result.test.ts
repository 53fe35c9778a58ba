import { changed, finds, js, jsRound, pyRound, silent, toAnyone } from "./agent";

const WARNING = "warning loop-skips-tool-result";
const ANSWER_PY = `messages.append({"role": "tool", "tool_call_id": call.id, "content": execute(call)})`;
const ANSWER_JS = `messages.push({ role: "tool", tool_call_id: call.id, content: await execute(call) });`;

describe("loop-skips-tool-result", () => {
  const firstOnly = pyRound`
    messages.append(reply)
    call = «reply.tool_calls[0]»
    ${ANSWER_PY}`;

  it("finds that only the first call is answered", async () => {
    await finds(firstOnly, WARNING);
    await finds(
      jsRound`
      messages.push(reply);
      const [«call»] = reply.tool_calls;
      ${ANSWER_JS}`,
      WARNING,
    );
  });

  it("trusts parallel_tool_calls=False, unless the request goes to Kimi, which ignores it", async () => {
    await silent(toAnyone(changed(firstOnly, "tools=TOOLS", "tools=TOOLS, parallel_tool_calls=False")));
  });

  it("is silent where the reply goes back with its first call alone", async () => {
    await silent(
      changed(
        firstOnly,
        "messages.append(reply)",
        "reply.tool_calls = reply.tool_calls[:1]\n        messages.append(reply)",
      ),
    );
  });

  it("finds a continue, a break, a test and a filter", async () => {
    await finds(
      pyRound`
      messages.append(reply)
      for call in reply.tool_calls:
          if call.function.name not in TOOLS:
              «continue»
          ${ANSWER_PY}`,
      WARNING,
    );
    await finds(
      jsRound`
      messages.push(reply);
      for (const call of reply.tool_calls) {
        ${ANSWER_JS}
        if (call.function.name === "search") «break;»
      }`,
      WARNING,
    );
    await finds(
      pyRound`
      messages.append(reply)
      for call in reply.tool_calls:
          if «call.function.name == "tide"»:
              ${ANSWER_PY}`,
      WARNING,
    );
    await finds(
      jsRound`
      messages.push(reply);
      for (const call of reply.tool_calls.filter(«(each) => each.function.name === "tide"»)) ${ANSWER_JS}`,
      WARNING,
    );
  });

  it("finds an error that is swallowed", async () => {
    await finds(
      pyRound`
      messages.append(reply)
      for call in reply.tool_calls:
          try:
              json.loads(call.function.arguments)
          «except json.JSONDecodeError»:
              continue
          ${ANSWER_PY}`,
      WARNING,
    );
    await finds(
      jsRound`
      messages.push(reply);
      for (const call of reply.tool_calls) {
        try {
          ${ANSWER_JS}
        } «catch (error)» {
          console.error(error);
        }
      }`,
      WARNING,
    );
  });

  it("finds a result that is appended after the loop, and none at all", async () => {
    await finds(
      pyRound`
      messages.append(reply)
      for call in «reply.tool_calls»:
          print(call)
      ${ANSWER_PY}`,
      WARNING,
    );
    await finds(
      jsRound`
      «messages.push(reply);»
      for (const call of reply.tool_calls) await execute(call);`,
      WARNING,
    );
  });

  it("is silent where every path answers, or ends the conversation", async () => {
    await silent(pyRound`
      messages.append(reply)
      for call in reply.tool_calls:
          if call.type != "function":
              continue
          if call.function.name == "finish":
              return call.function.arguments
          try:
              ${ANSWER_PY}
          except KeyboardInterrupt:
              break
          except Exception as error:
              messages.append({"role": "tool", "tool_call_id": call.id, "content": str(error)})`);
  });

  it("is silent where an assertion or an exit stops the program, or the call is tried again", async () => {
    await silent(changed(firstOnly, "call = ", "assert len(reply.tool_calls) == 1\n        call = "));
    await silent(pyRound`
      messages.append(reply)
      for call in reply.tool_calls:
          if call.function.name == "quit":
              sys.exit()
          else:
              for attempt in range(TRIES):
                  try:
                      ${ANSWER_PY}
                      break
                  except Exception:
                      if attempt == TRIES - 1:
                          raise`);
  });

  it("is silent where one test guards both the skip and the request", async () => {
    await silent(jsRound`
      messages.push(reply);
      for (const call of reply.tool_calls) {
        if (question.signal.aborted) break;
        ${ANSWER_JS}
      }
      if (question.signal.aborted) return;`);
    await silent(pyRound`
      messages.append(reply)
      done = False
      for call in reply.tool_calls:
          if call.function.name == "finish":
              done = True
              break
          ${ANSWER_PY}
      if done:
          break`);
  });

  it("is silent where the skipped calls are answered later, or the turn is taken back", async () => {
    await silent(pyRound`
      messages.append(reply)
      answered = set()
      for call in reply.tool_calls:
          if call.function.name in TOOLS:
              ${ANSWER_PY}
              answered.add(call.id)
      for call in reply.tool_calls:
          if call.id not in answered:
              messages.append({"role": "tool", "tool_call_id": call.id, "content": "No such tool."})`);
    await silent(jsRound`
      const before = messages.length;
      messages.push(reply);
      try {
        for (const call of reply.tool_calls) ${ANSWER_JS}
      } catch {
        messages.splice(before);
      }`);
  });

  it("is silent where other code may answer", async () => {
    await silent(jsRound`
      messages.push(reply);
      for (const call of reply.tool_calls) await answer(messages, call);`);
    await silent(js`
      import { messages } from "./state.js";
      export async function ask() {
        const reply = (await SEND).choices[0].message;
        messages.push(reply);
        for (const call of reply.tool_calls) await execute(call);
        return SEND;
      }`);
  });

  it("finds a cap on the calls, unless the rest are answered too", async () => {
    const answer = (calls) =>
      `for call in ${calls}: messages.append({"role": "tool", "tool_call_id": call.id, "content": execute(call)})`;
    const rule = "warning loop-skips-tool-result";
    await finds(
      pyRound`
      messages.append(reply)
      ${answer("«reply.tool_calls[:3]»")}`,
      rule,
    );
    await silent(pyRound`
      messages.append(reply)
      ${answer("reply.tool_calls[:3]")}
      ${answer("reply.tool_calls[3:]")}`);
  });

  it("tells apart the futures and tasks that calls are kept under", async () => {
    for (const start of ["pool.submit(execute, call)", "asyncio.create_task(execute(call.function.arguments))"])
      await silent(pyRound`
        messages.append(reply)
        running = {${start}: call for call in reply.tool_calls}
        for task in as_completed(running):
            messages.append({"role": "tool", "tool_call_id": running[task].id, "content": task.result()})`);
  });
});
