import { changed, finds, fixes, js, py, silent, toAnyone } from "./agent";

const WARNING = "warning loop-unbounded";
const python = (head, more = "pass") => py`
  import itertools, time
  def ask(messages, deadline, stop):
      finish, spent = None, 0
      «${head}»:
          response = SEND
          reply, finish = response.choices[0].message, response.choices[0].finish_reason
          messages.append(reply)
          if finish != "tool_calls":
              return reply.content
          for call in reply.tool_calls:
              messages.append({"role": "tool", "tool_call_id": call.id, "content": execute(call)})
          ${more}`;
const script = js`
  export async function ask(messages) {
    «for (;;)» {
      const reply = (await SEND).choices[0].message;
      messages.push(reply);
      if (!reply.tool_calls) return reply.content;
      for (let at = 0; at < reply.tool_calls.length; at++)
        messages.push({ role: "tool", tool_call_id: reply.tool_calls[at].id, content: "ok" });
    }
  }`;
const REASON = '"The model still calls tools after 50 rounds."';

describe("loop-unbounded", () => {
  for (const head of ["while True", 'while finish is None or finish == "tool_calls"', "for _ in itertools.count()"])
    it(`finds and caps ${head}`, async () => {
      await finds(python(head), WARNING);
      const cap = `rounds = 0\n    ${head}:\n        rounds += 1\n        if rounds > 50:\n            raise RuntimeError(${REASON})`;
      await fixes(python(head), `${head}:`, cap);
    });

  it("caps a loop under a name that is free", async () => {
    const file = changed(script, "export", "// Runs all the rounds.\nexport");
    await finds(file, WARNING);
    await fixes(
      file,
      "for (;;) {",
      `let rounds2 = 0;\n  for (;;) {\n    if (++rounds2 > 50) throw new Error(${REASON});`,
    );
  });

  it("is not fooled by a counter that is only shown", () =>
    finds(python("while True", "spent += 1; print(spent)"), WARNING));

  it("finds recursion", async () => {
    await finds(
      js`
      export async function ask(messages) {
        const reply = (await SEND).choices[0].message;
        if (!reply.tool_calls) return reply.content;
        const results = reply.tool_calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "ok" }));
        return «ask([...messages, reply, ...results])»;
      }`,
      WARNING,
    );
  });

  for (const [head, more] of [
    ["while spent < 9", "spent += 1"],
    ["while time.monotonic() < deadline"],
    ["while not stop.is_set()"],
    ["while len(messages) < 100"],
    ["while True", "spent += response.usage.total_tokens\n          if spent > 1e6: break"],
    ["while True", "if is_stuck(messages): raise RuntimeError()"],
    ["while True", "stop.check_budget()"],
    ["while True", 'messages.append({"role": "user", "content": input()})'],
  ])
    it(`is silent on ${head}${more ? ` with ${more.split("\n")[0]}` : ""}`, () => silent(python(head, more)));

  it("needs Kimi", () => silent(toAnyone(script)));

  it("finds a loop around a method that makes one round", () =>
    finds(
      py`
      class Agent:
          def step(self, messages):
              reply = SEND.choices[0].message
              messages.append(reply)
              for call in reply.tool_calls or []:
                  messages.append({"role": "tool", "tool_call_id": call.id, "content": execute(call)})
              return bool(reply.tool_calls)
          def run(self, messages):
              «while self.step(messages)»:
                  pass`,
      "warning loop-unbounded",
    ));

  it("takes neither a counter that is only logged nor a fixed reminder for a limit", () =>
    finds(
      py`
      def ask(messages):
          rounds = 0
          «while True»:
              rounds += 1
              if rounds % 5 == 0:
                  print("Still working.")
              reply = SEND.choices[0].message
              if not reply.tool_calls:
                  return
              messages.append(reply)
              for call in reply.tool_calls:
                  messages.append({"role": "tool", "tool_call_id": call.id, "content": execute(call)})
              messages.append({"role": "user", "content": "Go on."})`,
      "warning loop-unbounded",
    ));
});
