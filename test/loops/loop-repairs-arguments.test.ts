import { finds, js, py, pyRound, silent, toOpenAi } from "./agent";

const WARNING = "warning loop-repairs-arguments";

describe("loop-repairs-arguments", () => {
  const fallback = py`
    import json_repair
    def parse(text):
        try:
            return json.loads(text)
        except json.JSONDecodeError:
            return «json_repair.loads(text)»
    def ask(messages):
        for call in SEND.choices[0].message.tool_calls:
            execute(**parse(call.function.arguments))`;

  it("finds a repair that backs the parser up, unless the calls are another vendor's", async () => {
    await finds(fallback, WARNING);
    await silent(toOpenAi(fallback));
  });

  it("finds a library under any name, in a function that is only given a call", async () => {
    await finds(
      js`
      import { jsonrepair as mend } from "jsonrepair";
      export const run = (tool_call) => execute(JSON.parse(«mend(tool_call.function.arguments)»));`,
      WARNING,
    );
  });

  it("is silent on a repair of the answer's text, or of arguments that are only shown", async () => {
    await silent(py`
      from json_repair import repair_json
      def ask(messages):
          reply = SEND.choices[0].message
          for call in reply.tool_calls:
              print(repair_json(call.function.arguments))
          return execute(repair_json(reply.content))`);
    await silent(js`
      import { parse } from "partial-json";
      export async function watch(stream, view) {
        const texts = [];
        for await (const chunk of stream)
          for (const piece of chunk.choices[0].delta.tool_calls ?? []) {
            texts[piece.index] = (texts[piece.index] ?? "") + piece.function.arguments;
            view.update(parse(texts[piece.index]));
          }
      }`);
  });

  it("is silent where a tool's output is repaired", () =>
    silent(pyRound`
      from json_repair import repair_json
      messages.append(reply)
      for call in reply.tool_calls:
          output = repair_json(execute(json.loads(call.function.arguments)))
          messages.append({"role": "tool", "tool_call_id": call.id, "content": output})`));
});
