import assert from "node:assert/strict";
import { guessLanguage, mayHoldRequest } from "../../src/source/languages";
import { readPasted } from "../../src/source/pasted/read";
import { grammars, read } from "../support/lint";
import { kimi, result, user } from "../support/messages";

const KEY = `sk-${"Ab1".repeat(16)}`;
const url = "https://api.moonshot.cn/v1/chat/completions";
const body = kimi([user('It\'s "50%" of $HOME & ^more\\ 天气\n'), result("a")], { stream: true });
const BODY = JSON.stringify(body);
const PRINTED = `{'model': 'kimi-k3', 'messages': [{'role': 'user', 'content': 'It\\'s "50%" of $HOME & ^more\\\\ 天气\\n'}, {'role': 'tool', 'tool_call_id': 'a', 'content': 'Found.'}], 'stream': True}`;

const paste = (text) => readPasted(text, (language) => grammars.parserFor(language));
const dataIn = async (text) => JSON.parse((await paste(text)).text);
const backslashed = (text) => text.replace(/["\\]/g, "\\$&");

describe("a pasted command", () => {
  const forCmd = (text) => `^"${backslashed(text).replace(/[^\w\s\-:=+~'/.,?;()*`]/g, "^$&")}^"`;
  const commands = {
    bash: `curl ${url} \\\n  -H "Authorization: Bearer ${KEY}" \\\n  -d '${BODY.replaceAll("'", "'\\''")}'`,
    "a prompt, CRLF and a pipe": `$ curl -X POST "${url}?key=${KEY}" \\\r\n --json="${backslashed(BODY).replace("$", "\\$")}" | jq .`,
    "Chrome's bash": `curl '${url}' \\\n  --data-raw $'${BODY.replace(/['\\]/g, "\\$&")}'`,
    "Chrome's cmd": `curl ${forCmd(url)} ^\r\n  -H ${forCmd(`authorization: Bearer ${KEY}`)} ^\r\n  --data-raw ${forCmd(BODY)}`,
    PowerShell: `Invoke-WebRequest -Uri "${url}" \`\n-Headers @{"authorization"="Bearer ${KEY}"} \`\n-Body "${BODY.replace(/["$]/g, "`$&")}"`,
    "a here-document": `curl https://me:${KEY}@${url.slice(8)} -d @- <<'EOF'\n${BODY}\nEOF`,
    "Chrome's fetch": `fetch("${url}", ${JSON.stringify({ headers: { authorization: KEY }, body: BODY })});`,
  };
  for (const [form, command] of Object.entries(commands))
    it(`gives its URL and body, and no key, from ${form}`, async () =>
      assert.deepEqual(await dataIn(command), { url, body }));

  it("holds no request if its body is in a file", async () =>
    assert.equal(await paste(`curl ${url} -d @request.json`), undefined));
});

describe("a pasted log", () => {
  const logs = {
    JSON: `2027-01-02 [INFO] {"trace": 7} sending ${BODY} (attempt 1)`,
    "a coloured line": `\u001b[2m12:00\u001b[0m ${BODY.replace("true", "\u001b[33mtrue\u001b[39m")}`,
    "a fenced block": `\`\`\`json\n${BODY}\n\`\`\``,
    "an escaped string": `level=debug body=${JSON.stringify(BODY)} took=3ms`,
    "a printed dict": `DEBUG:root:request ${PRINTED} it's sent`,
    "printed bytes": `send: b'${BODY.replace(/['\\]/g, "\\$&")}'`,
    "the SDK's options": `Request options: {'headers': {'Authorization': '${KEY}'}, 'timeout': NOT_GIVEN, 'json_data': ${PRINTED.replace(", 'stream': True", "")}, 'extra_json': {'stream': True}}`,
    "arguments with a key": PRINTED.replace("{", `{'api_key': 'secret', `),
    "a dict in double quotes": BODY.replace("true", "True"),
    "console.log": `request ${BODY.replace(/"(\w+)":/g, "$1: ")}`,
  };
  for (const [form, log] of Object.entries(logs))
    it(`gives the request in ${form}`, async () => assert.deepEqual(await dataIn(log), body));

  it("reads the SDK's objects in a printed history", async () => {
    const reply =
      "ChatCompletionMessage(content='', refusal=None, role='assistant', tool_calls=[ChatCompletionMessageToolCall(id='a', function=Function(arguments='{}', name='f'), type='function')])";
    assert.deepEqual(await dataIn(`[{'role': 'user', 'content': 'Hi'}, ${reply}]`), [
      user("Hi"),
      {
        content: "",
        role: "assistant",
        tool_calls: [{ id: "a", function: { arguments: "{}", name: "f" }, type: "function" }],
      },
    ]);
  });

  it("keeps every request, and every digit", async () => {
    assert.deepEqual(await dataIn(`first ${BODY}\nsecond ${BODY}`), [body, body]);
    assert.match((await paste(`> ${BODY.replace("{", '{"seed":9007199254740993,')}`)).text, /9007199254740993/);
  });

  it("takes no URL from inside a message, and masks a key there", async () => {
    const data = await dataIn(`> ${JSON.stringify(kimi([user(`${url} ${KEY}`)]))}`);
    assert.deepEqual(data, kimi([user(`${url} ${"sk-".padEnd(KEY.length, "*")}`)]));
  });

  it("shows a request that is cut off or holds a variable as it is written, with its findings", async () => {
    for (const log of [`sent ${BODY.slice(0, -5)}`, PRINTED.replace("True", "streaming")]) {
      const { text, language } = await paste(log);
      assert.equal((await read(text, { language })).problems[0].rule, "orphan-tool-result");
    }
  });

  it("holds no request otherwise", async () => {
    for (const text of ["", "tool_call_id is not found", '{"error": {"message": "tool_call_id is not found"}}'])
      assert.equal(await paste(text), undefined);
  });
});

describe("text without a name", () => {
  it("has its language guessed", () => {
    const samples = {
      json: `// A request.\n${JSON.stringify(body, null, 2)}`,
      jsonl: `${BODY}\n\n${BODY}`,
      notebook: JSON.stringify({ cells: [{ cell_type: "code" }], nbformat: 4 }),
      python: "client.chat.completions.create(model=MODEL, messages=messages)",
      typescript: 'import OpenAI from "openai";\n// True\nconst messages = [];',
    };
    assert.deepEqual(Object.values(samples).map(guessLanguage), Object.keys(samples));
  });

  it("is only parsed if a rule could have something to say", () => {
    const relevant = [
      'dict(role="user", content=text)',
      "post(url, json={'model': MODEL, 'messages': history})",
      "send({ model, messages })",
      "for call in delta.tool_calls:",
      'OpenAI(base_url="https://api.moonshot.ai/v1")',
      JSON.stringify(JSON.stringify([user()])),
    ];
    const other = ['<div role="button">', "model = load()", "const messages = inbox()", "import kimi_cli"];
    assert.deepEqual([...relevant, ...other].filter(mayHoldRequest), relevant);
  });
});
