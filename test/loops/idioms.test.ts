/** Each agent here is correct. It must be silent as it is, and be found out when its «append of the reply» is taken away. */
import assert from "node:assert/strict";
import { read } from "../support/lint";
import { changed, js, jsLoop, jsRound, py, pyLoop, pyRound, silent, toAnyone, toOpenAi } from "./agent";

const AGENTS = {
  "a first request before the loop": py`
    def ask(messages):
        response, rounds = SEND, 0
        while response.choices[0].finish_reason == "tool_calls" and rounds < 9:
            rounds += 1
            «messages.append(response.choices[0].message)»
            for call in response.choices[0].message.tool_calls:
                messages.append({"role": "tool", "tool_call_id": call.id, "content": execute(call)})
            response = SEND`,
  "a script without functions": py`
    if not client.api_key:
        sys.exit("No key.")
    messages = [{"role": "user", "content": "Tides?"}]
    choice = SEND.choices[0]
    if choice.finish_reason == "tool_calls":
        «messages.append(choice.message.model_dump(exclude_none=True))»
        for call in choice.message.tool_calls:
            messages += [{"role": "tool", "tool_call_id": call.id, "content": execute(call)}]
        print(SEND.choices[0].message.content)`,
  "a reply that is first read inside the literal that copies it": py`
    def ask(messages):
        response = SEND
        «messages = messages + [{"role": "assistant", "reasoning_content": response.choices[0].message.reasoning_content, "tool_calls": response.choices[0].message.tool_calls}]»
        for call in response.choices[0].message.tool_calls:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": execute(call)})
        return SEND`,
  "methods, and a history on self": py`
    class Agent:
        def __init__(self):
            self.log = []
        def remember(self, entry):
            self.log.append(entry)
        def complete(self):
            messages = [{"role": "system", "content": "Be brief."}] + self.log
            return SEND.choices[0].message
        def answer(self, call):
            self.remember(dict(role="tool", tool_call_id=call.id, content=execute(call)))
        def ask(self, text):
            self.remember({"role": "user", "content": text})
            for _ in range(self.most):
                reply = self.complete()
                «self.remember(reply)»
                if not reply.tool_calls:
                    break
                for call in reply.tool_calls:
                    self.answer(call)`,
  "one step, with the loop in another file": js`
    export class Agent {
      #turns = [];
      step = async () => {
        const messages = this.#turns;
        const { choices: [{ message }] } = await SEND;
        «this.#turns.push(message);»
        for (const { id, function: details } of message.tool_calls ?? [])
          this.#turns.push({ role: "tool", tool_call_id: id, content: await execute(details) });
      };
    }`,
  "a history in a class of its own": py`
    class Memory:
        def add(self, message):
            self.items.append(message)
        def all(self):
            return list(self.items)
    memory = Memory()
    def ask():
        for _ in range(9):
            messages = memory.all()
            reply = SEND.choices[0].message
            «memory.add(reply)»
            for call in reply.tool_calls or []:
                memory.add({"role": "tool", "tool_call_id": call.id, "content": execute(call)})`,
  "a table of sessions": js`
    const sessions = new Map();
    export async function ask(id) {
      const messages = sessions.get(id);
      const reply = (await SEND).choices[0].message;
      «messages.push(reply);»
      reply.tool_calls.forEach((call) => messages.push({ role: "tool", tool_call_id: call.id, content: execute(call) }));
      return SEND;
    }`,
  "a side list from a helper": py`
    def answer(calls):
        return [{"role": "tool", "tool_call_id": call.id, "content": execute(call)} for call in calls]
    def ask(history):
        messages = [{"role": "system", "content": "Be brief."}] + history
        for _ in range(9):
            reply = SEND.choices[0].message
            if not reply.tool_calls:
                return reply.content
            results = answer(reply.tool_calls)
            «messages.append(reply)»
            messages.extend(results)`,
  "asyncio.gather and zip": py`
    import asyncio
    async def ask(messages):
        for _ in range(9):
            reply = (await SEND).choices[0].message
            «messages.append(reply)»
            outputs = await asyncio.gather(*(execute(call) for call in reply.tool_calls))
            for call, output in zip(reply.tool_calls, outputs):
                messages.append({"role": "tool", "tool_call_id": call.id, "content": output})`,
  "a pool of threads": py`
    from concurrent.futures import ThreadPoolExecutor, as_completed
    def answer(call):
        return {"role": "tool", "tool_call_id": call.id, "content": execute(call)}
    def ask(messages):
        for _ in range(9):
            reply = SEND.choices[0].message
            «messages.append(reply)»
            with ThreadPoolExecutor() as pool:
                futures = [pool.submit(answer, call) for call in reply.tool_calls]
                for future in as_completed(futures):
                    messages.append(future.result())`,
  "Promise.all and spreads": jsRound`
    const results = await Promise.all(
      reply.tool_calls.map(async (call) => ({ role: "tool", tool_call_id: call.id, content: await execute(call) })),
    );
    messages = [...messages, «reply, »...results];`,
  "an index that is stepped in place": jsRound`
    «messages.push({ ...reply });»
    let at = 0;
    while (at < reply.tool_calls.length) {
      const call = reply.tool_calls[at++];
      messages.push({ role: "tool", tool_call_id: call.id, content: await execute(call) });
    }`,
  "a switch over the tools": jsRound`
    «messages.push(reply);»
    for (const call of reply.tool_calls) {
      let content;
      switch (call.function.name) {
        case "tide":
        case "moon":
          content = await execute(call);
          break;
        default:
          content = "No such tool.";
      }
      messages.push({ role: "tool", tool_call_id: call.id, content });
    }`,
  "a reply that is built up key by key": pyRound`
    turn = {"role": "assistant", "content": reply.content}
    if getattr(reply, "reasoning_content", None):
        turn["reasoning_content"] = reply.reasoning_content
    «messages.append(turn)»
    turn["tool_calls"] = [call.model_dump() for call in reply.tool_calls]
    for index in range(len(reply.tool_calls)):
        messages.append({"role": "tool", "tool_call_id": reply.tool_calls[index].id, "content": "ok"})`,
  "an assistant turn for each call": pyRound`
    for call in reply.tool_calls:
        «messages.append({"role": "assistant", "reasoning_content": reply.reasoning_content, "tool_calls": [call]})»
        messages.append({"role": "tool", "tool_call_id": call.id, "content": execute(call)})`,
  recursion: js`
    async function turn(messages, depth = 0) {
      if (depth > 9) throw new Error("Too deep.");
      const reply = (await SEND).choices[0].message;
      if (!reply.tool_calls) return reply.content;
      const next = [...messages];
      «next.push(reply);»
      for (const call of reply.tool_calls) next.push({ role: "tool", tool_call_id: call.id, content: await execute(call) });
      return turn(next, depth + 1);
    }`,
  "a retry closure": jsLoop`
    const response = await withRetry(() => SEND);
    const reply = response.choices[0].message;
    «messages.push(reply);»
    for (const call of reply.tool_calls ?? []) messages.push({ role: "tool", tool_call_id: call.id, content: "ok" });`,
  "requests, and a payload that is reused": py`
    import requests
    def ask(question):
        payload = {"model": "kimi-k3", "messages": [{"role": "user", "content": question}]}
        payload["tools"] = TOOLS
        for _ in range(9):
            response = requests.post("https://api.moonshot.ai/v1/chat/completions", json=payload)
            response.raise_for_status()
            reply = response.json()["choices"][0]["message"]
            «payload["messages"].append(reply)»
            for call in reply.get("tool_calls", []):
                payload["messages"].append({"role": "tool", "tool_call_id": call["id"], "content": execute(call)})`,
  "a stream that is merged by index": pyLoop`
    thought, calls = "", {}
    for chunk in STREAM:
        if not chunk.choices:
            continue
        delta = chunk.choices[0].delta
        thought += getattr(delta, "reasoning_content", None) or ""
        for piece in delta.tool_calls or []:
            call = calls.setdefault(piece.index, {"id": piece.id, "type": "function", "function": {"name": piece.function.name, "arguments": ""}})
            call["function"]["arguments"] += piece.function.arguments or ""
        finish = chunk.choices[0].finish_reason
    if finish != "tool_calls":
        return
    ordered = [calls[index] for index in sorted(calls)]
    «messages.append({"role": "assistant", "reasoning_content": thought, "tool_calls": ordered})»
    for call in ordered:
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": execute(call)})`,
  "a turn that is appended before its request, and filled by the stream": js`
    export async function ask(history) {
      for (let step = 0; step < 9; step++) {
        const messages = [...history];
        const turn = { role: "assistant", reasoning_content: "", tool_calls: [] };
        «history.push(turn);»
        for await (const { choices: [{ delta }] } of await STREAM) {
          turn.reasoning_content += delta.reasoning_content ?? "";
          for (const { index, id, function: part } of delta.tool_calls ?? []) {
            turn.tool_calls[index] ??= { id, type: "function", function: { name: part.name, arguments: "" } };
            turn.tool_calls[index].function.arguments += part.arguments;
          }
        }
        for (const call of turn.tool_calls) history.push({ role: "tool", tool_call_id: call.id, content: await execute(call) });
      }
    }`,
  "server-sent events, read by a generator": js`
    async function* chunksOf(response) {
      const reader = response.body.getReader();
      let buffer = "";
      while (true) {
        const { done, value } = await reader.read();
        if (done) return;
        buffer += new TextDecoder().decode(value);
        const lines = buffer.split("\n");
        buffer = lines.pop();
        for (const line of lines) {
          if (!line.startsWith("data: ")) continue;
          if (line.slice(6) === "[DONE]") return;
          yield JSON.parse(line.slice(6));
        }
      }
    }
    export async function ask(messages) {
      for (let step = 0; step < 9; step++) {
        const body = JSON.stringify({ model: "kimi-k3", messages, tools, stream: true });
        const response = await fetch("https://api.moonshot.ai/v1/chat/completions", { method: "POST", body });
        const calls = [];
        let thought = "";
        for await (const chunk of chunksOf(response)) {
          const delta = chunk.choices?.[0]?.delta;
          if (delta?.reasoning_content) thought += delta.reasoning_content;
          for (const piece of delta?.tool_calls ?? []) {
            const index = piece.index ?? 0;
            if (!calls[index]) calls[index] = { ...piece, function: { ...piece.function } };
            else calls[index].function.arguments += piece.function.arguments;
          }
        }
        if (calls.length === 0) return;
        «messages.push({ role: "assistant", reasoning_content: thought, tool_calls: calls });»
        for (const call of calls) messages.push({ role: "tool", tool_call_id: call.id, content: await execute(call) });
      }
    }`,
  "fragments that are collected, and merged after the stream": py`
    from collections import defaultdict
    def merge(pieces):
        calls = defaultdict(lambda: {"id": "", "type": "function", "function": {"name": "", "arguments": ""}})
        for piece in pieces:
            call = calls[piece.index]
            call["id"] = piece.id or call["id"]
            call["function"]["name"] += piece.function.name or ""
            call["function"]["arguments"] += piece.function.arguments or ""
        return list(calls.values())
    def ask(messages):
        for _ in range(9):
            pieces, thoughts = [], []
            for chunk in STREAM:
                pieces.extend(chunk.choices[0].delta.tool_calls or [])
                thoughts.append(getattr(chunk.choices[0].delta, "reasoning_content", ""))
            calls = merge(pieces)
            «messages.append({"role": "assistant", "reasoning_content": "".join(thoughts), "tool_calls": calls})»
            for call in calls:
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": execute(json.loads(call["function"]["arguments"]))})`,
};

async function rulesIn({ text, language }) {
  return (await read(text, { language })).problems.map(({ rule }) => rule);
}

describe("a tool loop", () => {
  for (const [idiom, agent] of Object.entries(AGENTS)) {
    const broken = changed(agent, /«.*»/, agent.language === "python" ? "pass" : "");
    it(`is understood with ${idiom}`, async () => {
      await silent(agent);
      assert.deepEqual(await rulesIn(broken), ["loop-missing-assistant-message"]);
    });
  }

  const broken = changed(AGENTS["a side list from a helper"], /«.*»/, "pass");

  it("is judged where its target is unknown, and not where it is another vendor", async () => {
    assert.deepEqual(await rulesIn(toAnyone(broken)), ["loop-missing-assistant-message"]);
    await silent(toOpenAi(broken));
  });

  it("is judged alike with Windows line ends", async () => {
    assert.deepEqual(await rulesIn(changed(broken, /\n/g, "\r\n")), ["loop-missing-assistant-message"]);
  });

  it("is not judged while the append is half typed", async () => {
    for (const typed of ["messages.append(rep", "messages.append(", "messages."])
      assert.deepEqual(await rulesIn(changed(broken, "pass", typed)), []);
  });

  it("gives no error at any length to which it is cut", async () => {
    for (const { text, language } of [AGENTS["a switch over the tools"], AGENTS["methods, and a history on self"]]) {
      const whole = text.replace(/[«»]/g, "");
      for (let end = 200; end < whole.length; end += 11) {
        const { problems } = await read(whole.slice(0, end), { language });
        assert.deepEqual(
          problems.filter(({ severity }) => severity === "error"),
          [],
        );
      }
    }
  });

  it("ends on code that would not", async () => {
    await silent(jsRound`
      const again = (list) => again([...list, ...list]);
      let text = reply.tool_calls[0].id;
      for (;;) text += text + again(messages);`);
  });
});
