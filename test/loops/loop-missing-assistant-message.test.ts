import { changed, finds, fixes, js, jsLoop, jsRound, offersNoFix, py, pyLoop, pyRound, silent } from "./agent";

const ERROR = "error loop-missing-assistant-message";
const ANSWER_PY = `messages.append({"role": "tool", «"tool_call_id": call.id», "content": execute(call)})`;
const ANSWER_JS = `messages.push({ role: "tool", «tool_call_id: call.id», content: await execute(call) });`;

describe("loop-missing-assistant-message", () => {
  it("inserts the reply above the loop over its calls, and above that loop's comment", async () => {
    const python = pyRound`
      # Run the tools.
      for call in reply.tool_calls:
          ${ANSWER_PY}`;
    await finds(python, ERROR);
    await fixes(python, "        # Run", "        messages.append(reply)\n        # Run");
    await fixes(changed(python, /\n/g, "\r\n"), "        # Run", "        messages.append(reply)\r\n        # Run");
    const script = jsRound`for (const call of reply.tool_calls) ${ANSWER_JS}`;
    await finds(script, ERROR);
    await fixes(script, "    for (const call", "    messages.push(reply);\n    for (const call");
    await fixes(changed(script, /;$/gm, ""), "    for (const call", "    messages.push(reply)\n    for (const call");
  });

  it("names the reply and the history as the code reaches them", async () => {
    await fixes(
      changed(
        py`
              class Agent:
                  def ask(self):
                      data = SEND.model_dump()
                      for call in data['choices'][0]['message']['tool_calls']:
                          self.turns.append({'role': 'tool', 'tool_call_id': call['id'], 'content': 'ok'})`,
        "messages=messages",
        "messages=self.turns",
      ),
      "        for call",
      "        self.turns.append(data['choices'][0]['message'])\n        for call",
    );
  });

  it("inserts the reply into a list that is joined", async () => {
    const file = jsRound`
      const results = reply.tool_calls.map((call) => ({ role: "tool", «tool_call_id: call.id», content: "ok" }));
      messages = [...messages, ...results];`;
    await finds(file, ERROR);
    await fixes(file, "...results", "reply, ...results");
  });

  it("builds the reply from the pieces of a stream", async () => {
    await fixes(
      jsLoop`
        const calls = [];
        let [text, thought] = ["", ""];
        for await (const chunk of await STREAM) {
          const { delta } = chunk.choices[0];
          text += delta.content ?? "";
          thought += delta.reasoning_content ?? "";
          for (const piece of delta.tool_calls ?? []) {
            if (piece.id) calls[piece.index] = piece;
            else calls[piece.index].function.arguments += piece.function.arguments;
          }
        }
        for (const call of calls) ${ANSWER_JS}`,
      "    for (const call of",
      '    messages.push({ role: "assistant", content: text, reasoning_content: thought, tool_calls: calls });\n    for (const call of',
    );
  });

  it("moves a reply that is appended after its results", async () => {
    const file = pyRound`
      for call in reply.tool_calls:
          ${ANSWER_PY}
      messages.append(reply)`;
    await finds(file, ERROR);
    await fixes(
      file,
      "        messages.append(reply)\n",
      "",
      "        for call",
      "        messages.append(reply)\n        for call",
    );
  });

  it("does not move an append that also serves the final answer", async () => {
    await offersNoFix(pyLoop`
      reply = SEND.choices[0].message
      if reply.tool_calls:
          for call in reply.tool_calls:
              ${ANSWER_PY}
      messages.append(reply)`);
  });

  it("replaces a reply that was rebuilt without its calls", async () => {
    const file = jsRound`
      messages.push({ role: "assistant", content: reply.content, reasoning_content: reply.reasoning_content });
      for (const call of reply.tool_calls) ${ANSWER_JS}`;
    await finds(file, ERROR);
    await fixes(file, /\{ role: "assistant".*\}/, "reply");
  });

  it("does not write into the lone body of an if", async () => {
    await offersNoFix(jsRound`
      if (reply.tool_calls)
        for (const call of reply.tool_calls) ${ANSWER_JS}`);
  });

  it("finds a reply that is appended only if it has text", async () => {
    await finds(
      jsRound`
      if (reply.content) messages.push(reply);
      for (const call of reply.tool_calls) ${ANSWER_JS}`,
      ERROR,
    );
  });

  it("finds a reply that goes into another list", async () => {
    await finds(
      pyRound`
        transcript = []
        transcript.append(reply)
        for call in reply.tool_calls:
            ${ANSWER_PY}`,
      ERROR,
    );
  });

  for (const [what, line] of Object.entries({
    "other code is given the history": "remember(messages, reply)",
    "other code builds the message": "messages.append(to_message(reply))",
    "other code builds several": "messages.extend(to_messages(reply))",
    "other code may fill the message in": 'messages.append({"role": "assistant", **fields_of(reply)})',
    "a function that is named like a logger is given both": "log_reply(messages, reply)",
    "the history's method is called under another name": "add = messages.append; add(reply)",
    "it is copied under keys that are not known":
      'turn = {"role": "assistant"}; turn[KEY] = reply[KEY]; messages.append(turn)',
    "one path appends it": "if question: messages.append(reply)",
    "some message is given the calls": 'messages[where()]["tool_calls"] = reply.tool_calls',
  }))
    it(`is silent where ${what}`, () =>
      silent(pyRound`
        ${line}
        for call in reply.tool_calls:
            ${ANSWER_PY}`));

  it("is silent where other code gets the response before its choices are read", async () => {
    await silent(py`
      def ask(store):
          messages = store.messages
          for _ in range(9):
              response = SEND
              track(response)
              for call in response.choices[0].message.tool_calls:
                  ${ANSWER_PY}`);
  });

  it("is silent where an inherited method is given the reply", async () => {
    await silent(js`
      class Agent extends Base {
        async step() {
          const { messages } = this;
          const reply = (await SEND).choices[0].message;
          this.accept(reply);
          for (const call of reply.tool_calls) ${ANSWER_JS}
        }
      }`);
  });

  it("is silent where a subclass, a decorator, a listener or the caller of a generator gets the reply", async () => {
    const round = `for call in reply.tool_calls: ${ANSWER_PY}`;
    await silent(py`
      class Agent:
          def keep(self, message):
              """For subclasses."""
          def step(self):
              messages = self.turns
              reply = SEND.choices[0].message
              self.keep(reply)
              ${round}`);
    await silent(py`
      @remembered
      def complete(messages):
          return SEND.choices[0].message
      def step(messages):
          reply = complete(messages)
          ${round}`);
    await silent(py`
      def step(messages):
          reply = SEND.choices[0].message
          yield reply
          ${round}`);
    await silent(js`
      export async function ask(bus) {
        const messages = [{ role: "user", content: "Tides?" }];
        bus.on("reply", (message) => messages.push(message));
        const reply = (await SEND).choices[0].message;
        bus.emit("reply", reply);
        for (const call of reply.tool_calls) ${ANSWER_JS}
        return SEND;
      }`);
  });

  it("is silent where the history is mended, or sent, by other code", async () => {
    const file = pyRound`
      for call in reply.tool_calls:
          ${ANSWER_PY}`;
    await silent(changed(file, "messages=messages", "messages=mend(messages)"));
    await silent(changed(file, 'client.chat.completions.create(model="kimi-k3", ', "complete("));
  });

  it("is silent where the reply comes from the caller, or the results are never sent", async () => {
    await silent(py`
      def go_on(messages, response):
          for call in response.choices[0].message.tool_calls:
              ${ANSWER_PY}
          return SEND`);
    await silent(py`
      def ask(question):
          messages = [{"role": "user", "content": question}]
          for call in SEND.choices[0].message.tool_calls:
              ${ANSWER_PY}`);
  });

  it("appends the whole reply also where it has no text", () =>
    fixes(
      pyRound`
      if reply.content:
          messages.append({"role": "assistant", "content": reply.content})
      for call in reply.tool_calls:
          messages.append({"role": "tool", "tool_call_id": call.id, "content": execute(call)})`,
      /if reply.content:\n.*/,
      "messages.append(reply)",
    ));
});
