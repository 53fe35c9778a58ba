import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { runnableRequests, toRunnable } from "../../src/source/runnable";
import { optionsFor } from "../../src/workspace/imports";
import { finds, fixed, grammars, lines, offered, read, silent } from "../support/lint";
import { ORPHAN, RESULT, USER } from "../support/messages";

const python = { language: "python" };
const typescript = { language: "typescript" };
const py = (fields) => `client.chat.completions.create(messages=m, ${fields})`;
const js = (fields) => `client.chat.completions.create({ messages, ${fields} });`;
const K3 = `model="kimi-k3"`;
const MOONSHOT = `"https://api.moonshot.ai/v1"`;

function table(title, expected, options, cases) {
  for (const [name, code] of Object.entries(cases)) it(`${title} ${name}`, () => finds(code, expected, options));
}

describe("values in code", () => {
  table("knows a temperature through", "error fixed-sampling", python, {
    "a field": `class A:\n    def __init__(self):\n        self.t = 0.3\n    def f(self):\n        ${py(`${K3}, temperature=«self.t»`)}`,
    "a base class and a property": `class B:\n    def __init__(self, t):\n        self._t = t\n    @property\n    def t(self):\n        return self._t\nclass A(B):\n    def __init__(self):\n        super().__init__(0.3)\n    def f(self):\n        ${py(`${K3}, temperature=«self.t»`)}`,
    "a class's constant": `class C:\n    T = 0.3\n${py(`${K3}, temperature=«C.T»`)}`,
    "an argument": `def ask(model, t):\n    ${py("model=model, temperature=«t»")}\nask("kimi-k3", t=0.3)`,
    "**kwargs that are passed on": `def ask(**kw):\n    ${py("**kw")}\nask(${K3}, temperature=«0.3»)`,
    "**kwargs beside it": `def ask(**kw):\n    ${py(`${K3}, temperature=«0.3», **kw`)}`,
    "update and setdefault": `kw = {}\nkw.update(${K3})\nkw.setdefault("temperature", «0.3»)\n${py("**kw")}`,
    "a payload that a branch adds to": `p = {"model": "kimi-k3", "messages": m, "temperature": «0.3»}\nif tools:\n    p["tools"] = tools\nlog.info(p)\nhttpx.post(url, json=p)`,
    "a payload without its Nones": `p = dict(${K3}, temperature=«0.3», n=None)\n${py("**{k: v for k, v in p.items() if v is not None}")}`,
    "a guard that lets it through": `def safe(model, t):\n    return 1 if model.startswith(("gpt-5", "o1")) else t\n${py(`${K3}, temperature=«safe("kimi-k3", 0.3)»`)}`,
  });
  table("knows a temperature through", "error fixed-sampling", typescript, {
    "a readonly field": `class A { private readonly t = 0.3; f() { ${js(`model: "kimi-k3", temperature: «this.t»`)} } }`,
    "a parameter property": `class A { constructor(private model: string) {} f() { ${js("model: this.model, temperature: «0.3»")} } }\nnew A("kimi-k3").f();`,
    "an object's method": `const bot = { t: 0.3, ask() { ${js(`model: "kimi-k3", temperature: «this.t»`)} } };`,
    "a retry closure": `function ask(model) { return retry(() => ${js("model, temperature: «0.3»").slice(0, -1)}); }\nask("kimi-k3");`,
    "a hoisted helper": `${js("...settings()")}\nfunction settings() { return { model: "kimi-k3", temperature: «0.3» }; }`,
    "Object.assign": `const body = { messages }; Object.assign(body, { model: "kimi-k3", temperature: «0.3» }); axios.post(url, body);`,
    "a template that is sent":
      'fetch(url, { body: `{"model": "kimi-k3", "temperature": «0.3», "messages": [{"role": "user", "content": "Hi"}]}` });',
  });

  table("takes as a default", "warning fixed-sampling", python, {
    "a parameter's": `def f(t=0.3):\n    ${py(`${K3}, temperature=«t»`)}`,
    "the environment's": py(`${K3}, temperature=«float(os.getenv("T", "0.3"))»`),
    "an or chain": `def f(model=None):\n    ${py(`model=model or os.environ.get("M") or "kimi-k3", temperature=«0.3»`)}`,
    "what replaces None": `def f(t=None):\n    if t is None:\n        t = 0.3\n    ${py(`${K3}, temperature=«t»`)}`,
    "kwargs.get": `def f(**kw):\n    ${py(`${K3}, temperature=«kw.get("temperature", 0.3)»`)}`,
    "argparse's": `p.add_argument("-m", "--model-name", default="kimi-k3")\nargs = p.parse_args()\n${py("model=args.model_name, temperature=«0.3»")}`,
    "click's": `@click.option("-m", "--model", default="kimi-k3")\ndef main(model):\n    ${py("model=model, temperature=«0.3»")}`,
    "a field that options are copied over": `class A:\n    def __init__(self, **kw):\n        self.t = 0.3\n        self.__dict__.update(kw)\n    def f(self):\n        ${py(`${K3}, temperature=«self.t»`)}`,
    "an enum's member": `class M(Enum):\n    A = "kimi-k3"\n${py("model=M.A.value, temperature=«0.3»")}`,
    "a pydantic field": `class S(BaseModel):\n    model: str = Field(default="kimi-k3")\n    def f(self):\n        ${py("model=self.model, temperature=«0.3»")}`,
    "the dataclass that a parameter is annotated with": `@dataclass\nclass S:\n    t: float = 0.3\ndef f(s: S):\n    ${py(`${K3}, temperature=«s.t»`)}`,
    "the default provider's model": `def f(provider="kimi"):\n    if provider == "kimi":\n        model = "kimi-k3"\n    else:\n        model = "gpt-4o"\n    ${py("model=model, temperature=«0.3»")}`,
    "the default row of a table": `MODELS = {"a": "kimi-k3", "b": "gpt-4o"}\ndef f(name="a"):\n    ${py("model=MODELS[name], temperature=«0.3»")}`,
  });
  table("takes as a default", "warning fixed-sampling", typescript, {
    "a destructured option's": `function f({ temperature = 0.3 } = {}) { ${js(`model: "kimi-k3", «temperature»`)} }`,
    "a component's state": `const [model, setModel] = useState("kimi-k3"); ${js("model, temperature: «0.3»")}`,
    "what a spread may override": js(`model: "kimi-k3", temperature: «0.3», ...options`),
    "a constructor's": `class A { constructor(o = {}) { this.model = o.model ?? "kimi-k3"; } f() { ${js("model: this.model, temperature: «0.3»")} } }`,
  });

  const guarded = (test) =>
    `def f(model="kimi-k3"):\n    kw = {"model": model, "temperature": 0.3}\n    if ${test}:\n        del kw["temperature"]\n    ${py("**kw")}`;
  table("is silent on a temperature", [], python, {
    "that a guard takes out": guarded(`"kimi" in model.lower()`),
    "that a guard which we cannot read takes out": guarded("is_fixed(model)"),
    "that a flag takes out": guarded("settings.fixed"),
    "in the arm for other models": `def f(model="kimi-k3"):\n    if model.startswith("gpt"):\n        ${py("model=model, temperature=0.3")}`,
    "after an early return for Kimi": `def f(model="kimi-k3"):\n    fixed = re.match(PATTERN, model)\n    if fixed:\n        return ${py("model=model")}\n    ${py("model=model, temperature=0.3")}`,
    "in an arm that a constant rules out": `M = "kimi-k3"\nif M in ("gpt-4o", "o3"):\n    ${py("model=M, temperature=0.3")}`,
    "in the arm for another provider": `def f(provider="kimi", model="kimi-k3"):\n    if provider == "openai":\n        ${py("model=model, temperature=0.3")}`,
    "that a helper replaces": `def safe(model, t):\n    if "kimi-k3" in str(model or ""):\n        return 1\n    return t\ndef f(model="kimi-k3"):\n    ${py("model=model, temperature=safe(model, 0.3)")}`,
    "that a wrapper in the file drops": `def ask(model, messages, temperature):\n    ${py("model=model")}\nask(${K3}, messages=m, temperature=0.3)`,
    "that unseen code may change": `kw = dict(${K3}, messages=m, temperature=0.3)\nadapt(kw)\nclient.chat.completions.create(**kw)`,
    "that is overwritten before the send": `p = {"model": "kimi-k3", "messages": m, "temperature": 0.3}\nif x:\n    p["stream"] = True\np["temperature"] = 1\nhttpx.post(url, json=p)`,
    "in a field that a method sets": `class A:\n    def __init__(self):\n        self.t = 0.3\n    def use(self, t):\n        self.t = t\n    def f(self):\n        ${py(`${K3}, temperature=self.t`)}`,
    "that a dataclass puts right": `@dataclass\nclass S:\n    t: float = 0.3\n    def __post_init__(self):\n        self.t = fixed(self.t)\n${py(`${K3}, temperature=S().t`)}`,
    "that is only logged": `logger.debug({"model": "kimi-k3", "messages": m, "temperature": 0.3})`,
    "on another host": `client = OpenAI(base_url=os.getenv("URL", "http://localhost:8000/v1"))\n${py(`${K3}, temperature=0.3`)}`,
    "that a wrapper sends to another host": `post_json("https://api.groq.com/openai/v1/chat/completions", dict(${K3}, messages=m, temperature=0.3))`,
    "at another endpoint": `httpx.post(f"https://api.moonshot.ai/v1/caching", json=dict(${K3}, messages=m, temperature=0.3))`,
  });
  table("is silent on a temperature", [], typescript, {
    "that is spread in for other models": `const model = process.env.M ?? "kimi-k3"; ${js("model, ...(/^kimi/.test(model) ? {} : { temperature: 0.3 })")}`,
    "that a model's own settings follow": `const model = "kimi-k3"; ${js("model, temperature: 0.3, ...settingsFor(model)")}`,
    "that goes to the app's own server": `fetch("/api/chat", { body: JSON.stringify({ model: "kimi-k3", messages, temperature: 0.3 }) });`,
    "in another case of a switch": `function f(model = "kimi-k3") { switch (model) { case "gpt-4o": ${js("model, temperature: 0.3")} break; } }`,
  });

  it("allows for tools that a decorator registers, and a field that is filled later", async () => {
    await silent(
      `TOOLS = []\ndef tool(f):\n    TOOLS.append(describe(f))\n@tool\ndef add(): ...\n${py(`${K3}, tools=TOOLS, tool_choice="required"`)}`,
      python,
    );
    const tools = `[{"type": "function", "function": {"name": "add", "parameters": {"type": "object", "properties": self.p, "required": ["a"]}}}]`;
    await silent(
      `class A:\n    def __init__(self):\n        self.p = {}\n    def f(self):\n        ${py(`${K3}, tools=${tools}`)}`,
      python,
    );
  });

  it("does not take one client's host for another's", () =>
    silent(`kimi = OpenAI(base_url=${MOONSHOT})\nclient = OpenAI()\n${py("model=name, logit_bias={1: 2}")}`, python));

  it("moves every request that shares a retired model", async () => {
    const file = (model, a, b) => `MODEL = "${model}"\n${py(`model=MODEL${a}`)}\n${py(`model=MODEL${b}`)}`;
    const result = await fixed(file("moonshot-v1-8k", ", temperature=0.3", ", top_p=0.1"), python);
    assert.equal(result, file(/"(kimi[^"]+)"/.exec(result)[1], "", ""));
  });

  it("removes a setting that only retired models share, and keeps one that a working request needs", async () => {
    const file = (other) =>
      `COMMON = {"temperature": 0.3, "n": 1}\n${py(`model="moonshot-v1-8k", **COMMON`)}\n${py(`model="${other}", **COMMON`)}`;
    assert.match((await offered(file("moonshot-v1-32k"), python))[0], /remove temperature/);
    assert.deepEqual(await offered(file("gpt-4o"), python), []);
  });

  it("judges the settings of a framework's model object, if it goes to Moonshot", async () => {
    const object = (settings, url = MOONSHOT) => `llm = ChatOpenAI(${settings}, base_url=${url})`;
    await finds(object(`${K3}, temperature=«0»`), "error fixed-sampling", python);
    await silent(object(`model="kimi-k2.5", temperature=0`, `"https://openrouter.ai/api/v1"`), python);
    await silent(`row = Provider(model="moonshot-v1-8k", base_url=${MOONSHOT})`, python);
    assert.match(
      await fixed(object(`model_name="kimi-k2.5", top_p=0.1`), python),
      /model_name="kimi-k3[^"]*", base_url/,
    );
    const script = `new ChatOpenAI({ model: «"kimi-k2.5"», configuration: { baseURL: ${MOONSHOT} } });`;
    await finds(script, "error retired-model", { language: "typescript" });
    assert.deepEqual(runnableRequests(await read(object(K3), python)), []);
  });

  it("finds a retired model among several providers, and judges nothing else there", async () => {
    const choice = (model, url = MOONSHOT) =>
      `def ask(name):\n    if name == "a":\n        client, model = OpenAI(base_url=${url}), ${model}\n    else:\n        client, model = OpenAI(base_url="https://api.deepseek.com"), "deepseek-chat"\n    ${py("model=model, temperature=0.3")}`;
    await finds(choice(`«"kimi-k2.5"»`), "error retired-model", python);
    // The successor refuses the temperature, which the other provider is sent too.
    assert.deepEqual(await offered(choice(`"kimi-k2.5"`), python), []);
    assert.equal((await offered(choice(`"kimi-k2.5"`).replace(", temperature=0.3", ""), python)).length, 1);
    await silent(choice(`"kimi-k3"`), python);
    await silent(choice(`"kimi-k2.5"`, `"https://openrouter.ai/api/v1"`), python);
  });

  it("takes configparser's fallback for a default", () =>
    finds(
      `client = OpenAI(base_url=${MOONSHOT})\n${py(`model=ini.get("llm", "model", fallback=«"kimi-k2.5"»)`)}`,
      "error retired-model",
      python,
    ));

  it("does not rename a key that other code reads, nor remove it unasked", async () => {
    const code = (key, value) =>
      `p = {"model": "kimi-k3", "messages": m, "${key}": ${value}}\nprint(p["${key}"])\nhttpx.post(url, json=p)`;
    assert.deepEqual(await offered(code("max_tokens", 32000), python), []);
    const { problems } = await read(code("temperature", 0.3), python);
    assert.deepEqual(
      problems[0].fixes().map(({ preferred }) => preferred),
      [false],
    );
  });

  it("does not rewrite a helper for the sake of one caller", async () => {
    const code = `const tool = (name) => ({ type: "function", function: { name, parameters: { type: "object" } } });\n${js(`model: "kimi-k3", tools: [tool("a.b.c"), tool("fine")]`)}`;
    assert.equal(await fixed(code), code.replace("a.b.c", "a_b_c"));
  });

  it("writes reasoning_content so that the openai package's types accept it", async () => {
    const code = `import OpenAI from "openai";\nclient.chat.completions.create({ model: "kimi-k3", messages: [${USER}, ${RESULT}] });`;
    assert.match(await fixed(code, typescript), /\.\.\.\{ reasoning_content: "" \}/);
    assert.doesNotMatch(await fixed(code, { language: "javascript" }), /\.\.\./);
  });

  it("looks at a list that is sent again and again only where it has grown", async () => {
    const turns = (count) => `messages.push(${USER}); ${js(`model: "kimi-k3"`)}\n`.repeat(count);
    const code = `const messages = [];\n${turns(600)}messages.push(${ORPHAN});\n${turns(600)}`;
    await finds(code, "error orphan-tool-result");
    const { requests } = await read(code.replace(/[«»]/g, ""));
    assert.ok(requests.reduce((sum, { request }) => sum + request.messages.length, 0) < 10_000);
  });
});

describe("one hop along an import", () => {
  let folder;
  before(() => (folder = fs.mkdtempSync(path.join(os.tmpdir(), "kimi-lens-"))));
  after(() => fs.rmSync(folder, { recursive: true }));
  const beside = (name, text) => {
    fs.writeFileSync(path.join(folder, name), text);
    const extension = path.extname(name);
    return optionsFor(
      grammars,
      { ".py": "python", ".ts": "typescript", ".js": "javascript" }[extension],
      path.join(folder, `main${extension}`),
    );
  };

  it("finds the model, and shows and leaves it where it is used", async () => {
    const options = await beside("config.py", `MODEL = "moonshot-v1-8k"`);
    for (const [line, use] of [
      ["from .config import MODEL", "MODEL"],
      ["from . import config", "config.MODEL"],
      ["import config as cfg", "cfg.MODEL"],
      ["from config import *", "MODEL"],
    ]) {
      await finds(`${line}\n${py(`model=«${use}»`)}`, "error retired-model", options);
      assert.deepEqual(await offered(`${line}\n${py(`model=${use}`)}`, options), []);
    }
  });

  it("finds a module from the project's folder", async () => {
    const cases = [
      [
        "python",
        "requirements.txt",
        "core/config.py",
        `MODEL = "kimi-k2.5"`,
        `from core.config import MODEL\n${py("model=«MODEL»")}`,
      ],
      [
        "typescript",
        "package.json",
        "src/config.ts",
        `export const MODEL = "kimi-k2.5";`,
        `import { MODEL } from "@/config";\nclient.chat.completions.create({ model: «MODEL», messages });`,
      ],
    ];
    for (const [language, sign, name, text, code] of cases) {
      const root = fs.mkdtempSync(path.join(os.tmpdir(), "kimi-lens-root-"));
      try {
        const file = path.join(root, "agents", "main");
        const open = (id) => (id === path.join(root, name) ? text : undefined);
        fs.writeFileSync(path.join(root, sign), "");
        await finds(code, "error retired-model", await optionsFor(grammars, language, file, open));
      } finally {
        fs.rmSync(root, { recursive: true });
      }
    }
  });

  it("finds the client, which may be another host's", async () => {
    const code = `from .llm import make_client\nclient = make_client()\n${py(`${K3}, temperature=«0.3»`)}`;
    const factory = (url) => beside("llm.py", `def make_client():\n    return OpenAI(base_url=${url})`);
    await finds(code, "error fixed-sampling", await factory(MOONSHOT));
    await silent(code.replace(/[«»]/g, ""), await factory(`"https://openrouter.ai/api/v1"`));
  });

  it("finds settings, exported in any way", async () => {
    const use = js("model: config.model, temperature: «0.3»");
    await finds(
      `import config from "./a";\n${use}`,
      "error fixed-sampling",
      await beside("a.ts", `export default { model: "kimi-k3" };`),
    );
    await finds(
      `const config = require("./b");\n${use}`,
      "error fixed-sampling",
      await beside("b.js", `module.exports = { model: "kimi-k3" };`),
    );
    const settings = await beside("s.py", `class S(BaseSettings):\n    model: str = "kimi-k3"\nsettings = S()`);
    await finds(
      `from .s import settings\n${py("model=settings.model, temperature=«0.3»")}`,
      "warning fixed-sampling",
      settings,
    );
  });

  it("finds the tools, and offers no fix across files", async () => {
    const options = await beside(
      "tools.ts",
      `export const tools = [{ type: "function", function: { name: "a.b", parameters: { type: "object" } } }];`,
    );
    const code = `import { tools } from "./tools";\n${js(`model: "kimi-k3", «tools»`)}`;
    await finds(code, "error invalid-tool-name", options);
    assert.deepEqual(await offered(code, options), []);
  });
});

describe("running from code", () => {
  const runnables = async (code) =>
    runnableRequests(await read(code, python))
      .map(toRunnable)
      .map(({ body, ...rest }) => ({ ...rest, body: JSON.parse(body) }));

  it("starts an agent at its first turn, with its defaults, and names what it leaves out", async () => {
    const code = lines`
      class Agent:
          def __init__(self, model="kimi-k3", budget=32000):
              self.model, self.budget = model, budget
              self.history = [{"role": "system", "content": "Be brief."}]
          def ask(self, question):
              self.history.append({"role": "user", "content": question})
              for _ in range(5):
                  reply = self.client.chat.completions.create(
                      model=self.model, messages=self.history, max_completion_tokens=self.budget,
                      timeout=30, extra_body={"reasoning_effort": "low"})
                  self.history.append(reply.choices[0].message)
    `;
    const messages = [
      { role: "system", content: "Be brief." },
      { role: "user", content: "TODO: question" },
    ];
    assert.deepEqual(await runnables(code), [
      {
        model: "kimi-k3",
        unknowns: ["question"],
        omitted: ["timeout", "what other turns add to history"],
        body: { messages, max_completion_tokens: 32000, reasoning_effort: "low" },
      },
    ]);
  });

  it("takes a helper's messages from its caller, and names unknown keys", async () => {
    const code = `def send(m, **more):\n    ${py(`${K3}, **more`)}\nsend([{"role": "user", "content": "Hi"}], **options)`;
    const [only, other] = await runnables(code);
    assert.deepEqual(
      [only.body.messages, only.unknowns, other],
      [[{ role: "user", content: "Hi" }], ["**more"], undefined],
    );
  });
});

describe("where requests go", () => {
  const pointed = async (code, options) => {
    const [{ edit, url, variable }] = (await read(code, options)).clients();
    return [
      code.slice(0, edit.span.start) + `${edit.before}NEW${edit.after}` + code.slice(edit.span.end),
      url,
      variable,
    ];
  };

  it("finds the literal behind a client or an HTTP call, or the place for one", async () => {
    const url = JSON.parse(MOONSHOT);
    assert.deepEqual(await pointed(`OpenAI(base_url=os.getenv("U", ${MOONSHOT}))`, python), [
      `OpenAI(base_url=os.getenv("U", "NEW"))`,
      url,
      "U",
    ]);
    const post = (base) => `const B = ${base}; fetch(B + "/chat/completions", { body });`;
    assert.deepEqual(await pointed(post(MOONSHOT), typescript), [post(`"NEW"`), url, undefined]);
    assert.deepEqual(await pointed("OpenAI(api_key=k)", python), [
      `OpenAI(api_key=k, base_url="NEW")`,
      undefined,
      "OPENAI_BASE_URL",
    ]);
    assert.equal((await pointed("new OpenAI();", typescript))[0], `new OpenAI({ baseURL: "NEW" });`);
  });
});
