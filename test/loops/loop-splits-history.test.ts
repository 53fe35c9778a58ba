import { changed, finds, js, py, silent } from "./agent";

const WARNING = "warning loop-splits-history";
const python = (cut, start = "[]") => py`
  from collections import deque
  class Agent:
      def __init__(self):
          self.turns = ${start}
      def trim(self):
          ${cut}
      def ask(self, text):
          self.trim()
          self.turns.append({"role": "user", "content": text})
          messages = list(self.turns)
          reply = SEND.choices[0].message
          self.turns.append(reply)
          for call in reply.tool_calls or []:
              self.turns.append({"role": "tool", "tool_call_id": call.id, "content": "ok"})`;
const script = (cut) => js`
  let history = [];
  export async function ask() {
    for (let step = 0; step < 9; step++) {
      let messages = history;
      ${cut}
      const reply = (await SEND).choices[0].message;
      history.push(reply);
      for (const call of reply.tool_calls ?? []) history.push({ role: "tool", tool_call_id: call.id, content: "ok" });
    }
  }`;

describe("loop-splits-history", () => {
  for (const file of [
    python("self.turns = «self.turns[-20:]»"),
    python("self.turns = self.turns[:1] + «self.turns[-self.most:]»"),
    python("while len(self.turns) > 20: «self.turns.pop(1)»"),
    python("«del self.turns[1:-20]»"),
    python("pass", "«deque(maxlen=20)»"),
    script("messages = [history[0], ...«history.slice(-20)»];"),
    script("messages = «history.slice(Math.max(0, history.length - 20))»;"),
    script("while (history.length > 20) «history.shift()»;"),
    script("while (countTokens(history) > 9000) «history.splice(1, 1)»;"),
    script("if (isFull) «history.splice(0, 2)»;"),
    script("if (history.length > 20) «history.splice(1, 2)»;"),
  ])
    it(`finds ${/«(.*)»/.exec(file.text)[1]}`, () => finds(file, WARNING));

  it("is silent where the cut is moved or mended by role", async () => {
    await silent(
      python('self.turns = self.turns[-20:]\n          while self.turns[0]["role"] == "tool": self.turns.pop(0)'),
    );
    await silent(script('messages = history.slice(history.findLastIndex((each) => each.role === "user"));'));
    await silent(
      script('let at = history.length - 20; while (history[at]?.role === "tool") at--; messages = history.slice(at);'),
    );
    await silent(script("messages = history.slice(-20); while (messages[0].tool_call_id) messages.shift();"));
  });

  it("is silent where other code chooses or mends the cut", async () => {
    await silent(script("messages = history.slice(safeStart(history));"));
    await silent(script("messages = dropOrphans(history.slice(-20));"));
  });

  it("is silent on a slice that is only shown, or only drops the system prompt", async () => {
    await silent(script("console.log(history.slice(-3));"));
    await silent(script('messages = [{ role: "system", content: "Be brief." }, ...history.slice(1)];'));
  });

  it("is silent on a history that never takes tool turns", async () => {
    const file = script("");
    await silent(
      changed(
        changed(
          file,
          "export async function ask() {",
          "export async function ask(chat) {\n  const history = chat.slice(-20);",
        ),
        "let history = [];",
        "",
      ),
    );
  });

  const trimming = (trim) => py`
    def ask(messages, question):
        messages.append({"role": "user", "content": question})
        for _ in range(9):
            ${trim.join("\n            ")}
            reply = SEND.choices[0].message
            messages.append(reply)
            for call in reply.tool_calls or []:
                messages.append({"role": "tool", "tool_call_id": call.id, "content": execute(call)})`;

  it("finds the newest messages being collected up to a budget", () =>
    finds(
      trimming([
        "kept = []",
        "«for each in reversed(messages)»:",
        "    if len(str(kept)) > 9000: break",
        "    kept.insert(0, each)",
        "messages = kept",
      ]),
      "warning loop-splits-history",
    ));

  it("finds a cut of what a filter has left, unless that holds no tool turns", async () => {
    const without = (test) =>
      trimming([`rest = [each for each in messages if ${test}]`, "messages = messages[:1] + «rest[-10:]»"]);
    await finds(without('each["role"] != "system"'), "warning loop-splits-history");
    await silent(without('"tool_calls" not in each and "tool_call_id" not in each'));
  });

  it("is silent where only the second half of a test looks at the messages", () =>
    silent(trimming(['while len(messages) > 30 or messages[1]["role"] == "tool":', "    del messages[1]"])));
});
