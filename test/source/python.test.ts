import assert from "node:assert/strict";
import { LimitError } from "../../src/source/limits";
import { finds, fixed, lines, offered, read, silent } from "../support/lint";

const python = { language: "python" };
const USER = `{"role": "user", "content": "Hi"}`;
const ASKS = `{"role": "assistant", "reasoning_content": "", "tool_calls": [{"id": "a", "type": "function", "function": {"name": "search", "arguments": "{}"}}]}`;
const RESULT = `{"role": "tool", "tool_call_id": "a", "content": "ok"}`;
const ORPHAN = RESULT.replace(`"a"`, `«"a"»`);
const send = (messages = "messages", more = "") =>
  `client.chat.completions.create(model="kimi-k3", messages=${messages}${more})`;

describe("reading Python", () => {
  const certain = {
    "a list of dicts": `messages = [${USER}, ${ORPHAN}]`,
    "dict()": `m = [dict(role="user", content="Hi"), dict(role="tool", tool_call_id=«"a"», content="ok")]`,
    "the SDK's typed dicts": `m = [${USER}, ChatCompletionToolMessageParam(role="tool", tool_call_id=«"a"», content="ok")]`,
    "a tuple and a cast": send(`cast(Any, (${USER}, ${ORPHAN}))`),
    "f-strings and adjacent strings": `k = "to"\nm = [${USER}, {"role": f"{k}" 'ol', "tool_call_id": «f"{k}:{n!r}"», "content": r"\\d"}]`,
    "spreads of lists and dicts": `base = {"role": "tool", "content": ""}\nhead = [${USER}]\nm = [*head, {**base, "tool_call_id": «"a"»}]`,
    "a union of dicts": `m = [${USER}, {"role": "tool", "content": ""} | {"tool_call_id": «"a"»}]`,
    append: `messages = []\nmessages.append(${USER})\nprint(messages)\nmessages.append(${ORPHAN})\n${send()}`,
    "extend, += and +": `m = []\nm.extend([${USER}])\nm += [${USER}]\n${send(`m + [${ORPHAN}]`)}`,
    "copies of a list": `m = [${USER}]\n${send(`list(m.copy()[:]) + [${ORPHAN}]`)}`,
    "a name that is bound in a with block": `with lock:\n    m = [${USER}]\nm.append(${ORPHAN})`,
    "a name that is bound in a try block": `try:\n    m = [${USER}]\nexcept OSError:\n    raise\nm.append(${ORPHAN})`,
    "a module's constant in a function": `FIRST = ${USER}\ndef f():\n    return [FIRST, ${ORPHAN}]`,
    "a local that shadows a global": `turn = ${ASKS}\ndef f():\n    turn = ${USER}\n    return [turn, ${ORPHAN}]`,
    "a field": `class A:\n    def f(self):\n        self.log.append(${USER})\n        self.log.append(${ORPHAN})`,
    "a helper that builds a message": `def user(text):\n    return {"role": "user", "content": text}\nmessages = [user("Hi"), ${ORPHAN}]`,
    "a helper that appends": `def add(m, turn):\n    m.append(turn)\ndef main():\n    messages = []\n    add(messages, ${USER})\n    messages.append(${ORPHAN})\n    ${send()}`,
    "json=": `requests.post(url, json={"model": "kimi-k3", "messages": [${ORPHAN}]})`,
    "json.dumps under another name": `from json import dumps as d\nurllib.request.Request(url, data=d({"model": "kimi-k3", "messages": [${ORPHAN}]}).encode())`,
    "JSON in a string that is sent": `requests.post(url, data='{"model": "kimi-k3", "messages": [${ORPHAN}]}')`,
    "a case of a match": `m = [${USER}]\nmatch x:\n    case {"k": v}:\n        m.append(${ORPHAN})`,
    "a half-typed statement before it": `def f():\n    x = = 1\nmessages = [${USER}, ${ORPHAN}]`,
    "an open bracket before it": `def f():\n    x = g(1,\n\ndef h():\n    messages = [${USER}, ${ORPHAN}]\n    return messages`,
    "an open bracket after it": `messages = [${USER}, ${ORPHAN}]\n\ndef f():\n    x = [{"a": 1\n    return x`,
    "an open string in another method": `class A:\n    def f(self):\n        x = {"a\n        return x\n    def g(self):\n        return [${USER}, ${ORPHAN}]`,
  };
  for (const [name, code] of Object.entries(certain))
    it(`finds an orphan through ${name}`, () => finds(code, "error orphan-tool-result", python));

  const unsure = {
    "a fragment that is added to an unknown": `messages = [${RESULT}]\n${send("history + messages")}`,
    "a fragment that extends an unknown": `messages = [${RESULT}]\nhistory.extend(messages)`,
    "a turn that is inserted": `messages = [${USER}, ${RESULT}]\nmessages.insert(1, ${ASKS})`,
    "a turn that is deleted": `messages = [${ASKS}, ${USER}]\ndel messages[-1]\nmessages.append(${RESULT})`,
    "a slice that is replaced": `messages = [${USER}, ${RESULT}]\nmessages[:1] = earlier`,
    "a global that a function rebinds": `turn = ${USER}\ndef a():\n    global turn\n    turn = reply\ndef b():\n    return [turn, ${RESULT}]`,
    "a comprehension's own variable": `turn = ${USER}\npairs = [[turn, ${RESULT}] for turn in replies]`,
    "a local that is bound later": `turn = ${USER}\ndef f():\n    for r in replies:\n        use([turn, ${RESULT}])\n        turn = r`,
    "a handler after part of its try": `m = [${USER}]\ntry:\n    m.append(${ASKS})\n    run()\nexcept OSError:\n    m.append(${RESULT})`,
    "a helper that may return before it appends": `def add(m, x):\n    if not x:\n        return\n    m.append(${RESULT})\nm = [${USER}, ${ASKS}]\nadd(m, x)\nif not x:\n    m.append(${RESULT})`,
    "a callback inside a helper": `def add(m):\n    each(lambda r: m.append(r))\nm = [${USER}]\nadd(m)\nm.append(${RESULT})`,
    "a hook that a subclass fills": `class A:\n    def hook(self, m):\n        pass\n    def f(self):\n        m = [${USER}]\n        self.hook(m)\n        m.append(${RESULT})`,
    "a decorated helper": `@tracked\ndef turn():\n    return ${USER}\nm = [turn(), ${RESULT}]`,
    "calls that are set by update": `turn = {"role": "assistant", "content": "x"}\nturn.update(extra)\nm = [turn, ${RESULT}]`,
    "a list that a comprehension cleans": `tools = [{"type": "function", "function": {"name": "a.b"}}]\nuse([clean(t) for t in tools])`,
    "a list that a loop cleans": `tools = [{"type": "function", "function": {"name": "a.b"}}]\nfor t in tools:\n    cleaned.append(clean(t))`,
    "a docstring": `"""[${USER}, ${RESULT}]"""`,
    "a request that is expected to raise": `with pytest.raises(BadRequestError):\n    ${send(`[${RESULT}]`)}`,
    "a test that expects a 400": `def test_it():\n    r = http.post("/chat/completions", json={"model": "kimi-k3", "messages": [${RESULT}]})\n    assert r.status_code == 400`,
    "a fixture in a test file": `import pytest\ndef test_it():\n    assert repair([${USER}, ${RESULT}])`,
    "a mock client": `client = MagicMock()\n${send(`[${RESULT}]`)}`,
    "Ollama's client": `import ollama\nollama.chat(model=name, messages=[${USER}, {"role": "tool", "content": "ok"}])`,
  };
  for (const [name, code] of Object.entries(unsure)) it(`is silent on ${name}`, () => silent(code, python));

  it("judges what a test really sends", () =>
    finds(`import pytest\ndef test_it():\n    ${send(`[${ORPHAN}]`)}`, "error orphan-tool-result", python));

  it("reads escapes as Python does", async () => {
    const text = String.raw`"\x41\101\u0041\U00000041\d{{" f"{{\n" r'\n' """a"b"""`;
    const { requests } = await read(send(`[{"role": "user", "content": ${text}}]`), python);
    assert.equal(requests[0].request.messages[0].content, 'AAAA\\d{{{\n\\na"b');
  });

  it("gives rules the request as it goes on the wire", async () => {
    const more = `, top_p=None, stop=NOT_GIVEN, n=openai.omit, timeout=5, extra_body={"thinking": {"type": "enabled"}}`;
    const { requests } = await read(`import openai\nfrom openai import NOT_GIVEN\n${send(`[${USER}]`, more)}`, python);
    assert.deepEqual(Object.keys(requests[0].request), ["model", "messages", "thinking"]);
  });

  it("reads litellm's calls", () =>
    finds(
      `from litellm import completion\ncompletion(model="kimi-k3", api_base="https://api.moonshot.ai/v1", messages=m, temperature=«0.2»)`,
      "error fixed-sampling",
      python,
    ));

  it("stays within the stack on deep helpers, and refuses to copy what is nested too deeply", async () => {
    const helper = (n) => `def f${n}(model):\n    return ${"g(".repeat(230)}f${n + 1}("kimi-k3")${")".repeat(230)}\n`;
    await finds(
      `${[0, 1, 2, 3, 4, 5].map(helper).join("")}m = [${USER}, ${ORPHAN}]`,
      "error orphan-tool-result",
      python,
    );
    await assert.rejects(read(`a = [${USER}]\n${"a = [a]\n".repeat(3000)}copy.deepcopy(a)`, python), LimitError);
  });

  it("obeys ignore comments", () =>
    silent(`messages = [${USER},\n    # kimi-lens-ignore orphan-tool-result\n    ${RESULT}]`, python));
});

describe("writing Python", () => {
  const becomes = async (before, after, options = {}) =>
    assert.equal(await fixed(before, { ...python, ...options }), after);

  it("inserts a turn in the file's quotes, as a statement of its own", () =>
    becomes(
      lines`
        def f(call_id):
            messages = [{'role': 'user', 'content': 'Hi'}]
            # the result
            messages.append({'role': 'tool', 'tool_call_id': call_id, 'name': 'add', 'content': '2'})  # two
      `,
      lines`
        def f(call_id):
            messages = [{'role': 'user', 'content': 'Hi'}]
            messages.append({
                'role': 'assistant',
                'content': None,
                'tool_calls': [
                    {'id': call_id, 'type': 'function', 'function': {'name': 'add', 'arguments': '{}'}}
                ]
            })
            # the result
            messages.append({'role': 'tool', 'tool_call_id': call_id, 'name': 'add', 'content': '2'})  # two
      `,
    ));

  it("removes and renames keyword arguments", async () => {
    await becomes(send("m", ", temperature=0.2, **more"), send("m", ", **more"));
    await becomes(send("m", ", max_tokens=32000"), send("m", ", max_completion_tokens=32000"));
  });

  it("never leaves a block empty", async () => {
    const around = (statement) =>
      `def f(m):\n    body = {"model": "kimi-k3", "messages": m}\n    with lock:${statement}\n    requests.post(url, json=body)`;
    await becomes(around(`\n        # why\n        body["n"] = 3`), around(`\n        # why\n        pass`));
    await becomes(around(` body["n"] = 3`), around(` pass`));
    await becomes(around(`\n        body["n"] = 3\n        log()`), around(`\n        log()`));
  });

  it("keeps a tuple a tuple", () => becomes(send(`(${USER}, ${RESULT})`), send(`(${USER},)`), { title: /Remove/ }));

  it("uses json.dumps only with its import", async () => {
    const turns = (args) => `m = [${ASKS.replace(`"{}"`, args)}, ${RESULT}]`;
    await becomes(`import os, json\n${turns("{}")}`, `import os, json\n${turns("json.dumps({})")}`);
    const head = `"""Doc."""\nfrom __future__ import annotations\n`;
    await becomes(`${head}import os\n${turns("{}")}`, `${head}import json\nimport os\n${turns("json.dumps({})")}`);
    assert.deepEqual(await offered(`import json\ndef f(json):\n    ${turns("{}")}`, python), []);
  });

  it("moves a Kimi-only keyword into extra_body", async () => {
    const call = (more) =>
      `from openai import OpenAI\nclient.chat.completions.create(model="kimi-k2.6", messages=m, ${more})`;
    const off = `{"type": "disabled"}`;
    const [, problem] = await finds(
      call(`«thinking»=${off}`).replace(`"kimi-k2.6"`, `«$&»`),
      ["hint retired-model", "error invalid-parameter"],
      python,
    );
    assert.match(problem.message, /TypeError/);
    const moved = async (more) => {
      const text = call(more);
      const [{ edits }] = (await read(text, python)).problems[1].fixes();
      return edits.reduceRight(
        (result, { start, end, text }) => result.slice(0, start) + text + result.slice(end),
        text,
      );
    };
    assert.equal(await moved(`thinking=${off}`), call(`extra_body={"thinking": ${off}}`));
    assert.equal(await moved(`thinking=${off}, extra_body={"a": 1}`), call(`extra_body={"a": 1, "thinking": ${off}}`));
  });

  it("takes an extra_body away with its last field", () =>
    becomes(send("m", `, extra_body={"thinking": {"type": "disabled"}}`), send("m", `, reasoning_effort="low"`)));

  it("edits JSON inside a string as JSON", () => {
    const post = (more) => `requests.post(url, data='{"model": "kimi-k3"${more}, "messages": [${USER}]}')`;
    return becomes(post(`, "temperature": 0.1`), post(""));
  });
});
