import { changed, finds, js, py, silent, toOpenAi } from "./agent";

const WARNING = "warning loop-mismerges-stream";
/** No request is in sight: reading the fragments is enough. */
const script = (merge) => js`
  export async function collect(stream) {
    const calls = [];
    for await (const chunk of stream)
      for (const piece of chunk.choices[0].delta.tool_calls ?? []) {
        ${merge}
      }
    return calls;
  }`;
const python = (merge) => py`
  def ask(messages):
      calls = []
      for chunk in STREAM:
          for piece in chunk.choices[0].delta.tool_calls or []:
              ${merge}
      return [execute(json.loads(call["arguments"])) for call in calls]`;
const ENTRY = 'const call = (calls[piece.index] ??= { id: "", name: "", arguments: "" });';

describe("loop-mismerges-stream", () => {
  for (const [what, file] of Object.entries({
    "an id that is overwritten": script(`${ENTRY} «call.id = piece.id ?? ""»;`),
    "a name that is overwritten": script(`${ENTRY} «call.name = piece.function.name»;`),
    "arguments that are overwritten": script(
      `${ENTRY} if (piece.function.arguments) «call.arguments = piece.function.arguments»;`,
    ),
    "an entry that is overwritten": script("«calls[piece.index] = piece»;"),
    "one entry for all calls": script(
      'calls[0] ??= { arguments: "" }; «calls[0].arguments += piece.function.arguments»;',
    ),
    "arguments that are parsed before they are whole": script(
      "if (piece.function.arguments) execute(«JSON.parse(piece.function.arguments)»);",
    ),
    "one buffer for all calls": python(
      'calls = calls or [{"arguments": ""}]; «calls[0]["arguments"] += piece.function.arguments»',
    ),
  }))
    it(`finds ${what}`, () => finds(file, WARNING));

  it("finds fragments that are taken for calls, unless the stream is another vendor's", async () => {
    const file = py`
      def ask(messages):
          calls = []
          for chunk in STREAM:
              calls += «chunk.choices[0].delta.tool_calls» or []
          return [execute(json.loads(call.function.arguments)) for call in calls]`;
    await finds(file, WARNING);
    await silent(toOpenAi(file));
  });

  it("finds a tool that runs as soon as its arguments parse", async () => {
    await finds(
      js`
      export async function ask(messages) {
        const [calls, results] = [[], []];
        let thought = "";
        for await (const chunk of await STREAM) {
          thought += chunk.choices[0].delta.reasoning_content ?? "";
          for (const piece of chunk.choices[0].delta.tool_calls ?? []) {
            if (piece.id) calls[piece.index] = piece;
            else calls[piece.index].function.arguments += piece.function.arguments;
            let input;
            try { input = JSON.parse(calls[piece.index].function.arguments); } catch { continue; }
            results.push({ role: "tool", tool_call_id: calls[piece.index].id, content: await «execute(input)» });
          }
        }
        messages.push({ role: "assistant", reasoning_content: thought, tool_calls: calls }, ...results);
      }`,
      WARNING,
    );
  });

  it("finds a merge that relies on the order of the calls", async () => {
    await finds(
      script(
        'if (piece.id) calls.push({ id: piece.id, arguments: "" }); «calls.at(-1).arguments += piece.function.arguments»;',
      ),
      WARNING,
    );
  });

  it("finds a tool that runs early, whatever becomes of its result", async () => {
    const merge = `${ENTRY} call.arguments += piece.function.arguments;`;
    await finds(script(`${merge} try { «execute(JSON.parse(call.arguments))»; } catch {}`), WARNING);
  });

  it("follows a function that is given one chunk, one delta, or a stream of deltas", async () => {
    const merge = `for (const piece of delta.tool_calls ?? []) { ${ENTRY} «call.id = piece.id»; }`;
    for (const file of [
      js`export function add(calls, chunk) { const { delta } = chunk.choices[0]; ${merge} }`,
      js`export function add(calls, delta) { ${merge} }`,
      js`export async function collect(deltas) { const calls = []; for await (const delta of deltas) ${merge} }`,
    ]) {
      await finds(file, WARNING);
      await silent(changed(file, "call.id =", "call.id ||="));
    }
  });

  it("is silent on right merges", async () => {
    const join = "call.arguments += piece.function.arguments;";
    await silent(script(`${ENTRY} call.id ||= piece.id; call.name = piece.function.name ?? call.name; ${join}`));
    await silent(
      script(
        `${ENTRY} const id = piece.id; if (id) call.id = id; ${join} try { show(JSON.parse(call.arguments)); } catch {}`,
      ),
    );
    await silent(
      python(
        'calls += [{"arguments": ""}] if piece.id else []; calls[piece.index]["arguments"] += piece.function.arguments',
      ),
    );
  });

  it("counts an index that is popped as read", async () => {
    await silent(py`
      from collections import defaultdict

      def ask(messages):
          calls = defaultdict(lambda: {"arguments": ""})
          for chunk in STREAM:
              for piece in chunk.choices[0].delta.tool_calls or []:
                  fields = piece.model_dump()
                  calls[fields.pop("index")]["arguments"] += fields["function"]["arguments"]
          return [execute(json.loads(call["arguments"])) for call in calls.values()]`);
  });

  it("is silent where the fragments are only passed on", async () => {
    await silent(script("calls.push(piece);"));
    await silent(script("merge(calls, piece);"));
    await silent(script("emit({ id: piece.id, delta: piece.function.arguments });"));
  });
});
