import assert from "node:assert/strict";
import fc from "fast-check";
import { certainFaults } from "../../src/source/analysis";
import { applyEdits, fixAll } from "../../src/source/apply-fixes";
import { findingsIn, finds, fixed, read, silent } from "../support/lint";
import { asks, call, kimi, result, says, tool, user } from "../support/messages";
import { seeded } from "../support/seeded";

const ORPHAN = "error orphan-tool-result";
const jsonl = { language: "jsonl" };
const json = JSON.stringify;
const GOOD = json(kimi([user()]));
const BAD = json(kimi([user("天气 🌦️"), result("a")]));
const marked = (text) => text.replace('"a"', '«"a"»');

describe("JSON Lines", () => {
  it("places findings on their lines, past blank lines, CRLF and the marks of joined files", () =>
    finds(`${GOOD}\r\n\r\n  \r\n${marked(BAD)}\r\n\uFEFF${marked(BAD)}`, [ORPHAN, ORPHAN], jsonl));

  it("reports each broken line once, and still checks the others and the intact part", async () => {
    const lines = ["oops oops", BAD, BAD.slice(0, 30), `${BAD},`, "[".repeat(600) + "]".repeat(600), GOOD];
    const analysis = await read(lines.join("\n"), jsonl);
    const lineOf = (offset) => analysis.text.slice(0, offset).split("\n").length;
    assert.deepEqual(
      certainFaults(analysis).map(({ offset }) => lineOf(offset)),
      [1, 3, 4, 5],
    );
    assert.deepEqual(
      analysis.problems.map(({ span }) => lineOf(span.start)),
      [2, 4],
    );
  });

  it("is recognised under the name of JSON, but a list whose items share no line is not taken for it", async () => {
    await finds(`${GOOD}\n${marked(BAD)}\n`, ORPHAN, { language: "json" });
    await finds(`[${json(user())},\n${marked(json(result("a")))}]`, ORPHAN, { language: "json" });
    await finds(`[ // as in [1]\n${json(user())},\n${marked(json(result("a")))}]`, ORPHAN, { language: "json" });
  });

  it("is not JSON that is spread over many lines, and says so once", () =>
    assert.rejects(read(json([kimi([user()])], null, 2), jsonl), /not JSON Lines/));

  it("takes a comment line for the next line, or for the rest of the file", async () => {
    await finds(`// kimi-lens-ignore orphan-tool-result\n${BAD}\n${marked(BAD)}`, ORPHAN, jsonl);
    await silent(`# kimi-lens-ignore-file orphan-tool-result\n${BAD}\n${BAD}`, jsonl);
  });

  it("fixes each line within that line", async () => {
    const { analysis, passes } = fixAll(await read(`${BAD}\r\nbroken\r\n${BAD}\r\n`, jsonl), { unsafe: true });
    const [first, broken, last, end] = analysis.text.split("\r\n");
    assert.deepEqual(
      JSON.parse(first).messages.map(({ role }) => role),
      ["user", "assistant", "tool"],
    );
    assert.deepEqual([broken, last, end, passes.length], ["broken", first, "", 1]);
  });

  it("reads the body of a batch line", () =>
    finds(`{"custom_id":"1","method":"POST","url":"/v1/chat/completions","body":${marked(BAD)}}`, ORPHAN, jsonl));

  it("lets a training example end on the calls that it teaches, but not a request", async () => {
    const messages = [user(), asks("a")];
    await silent(json({ messages }), jsonl);
    await finds(marked(json(kimi(messages))), "error unanswered-tool-call", jsonl);
    await finds(marked(json({ messages: [...messages, user(), says()] })), "error unanswered-tool-call", jsonl);
  });
});

describe("formats that stand for a request", () => {
  it("reads the verifier's role _input as system", async () => {
    const messages = [{ role: "_input", content: "Be brief." }, user(), asks("a"), user()];
    assert.deepEqual(await findingsIn({ messages }), ['error unanswered-tool-call "a"']);
  });

  it("counts extra_body as part of the body, inside the request or beside it", async () => {
    const prefill = kimi([user(), says("{", { partial: true })]);
    const extra_body = { response_format: { type: "json_object" } };
    const rulesIn = async (data, options?) => (await findingsIn(data, options)).map((each) => each.split(" ")[1]);
    assert.deepEqual(await rulesIn({ ...prefill, extra_body }), ["partial-with-json-object"]);
    assert.deepEqual(await rulesIn({ data_index: 1, request: prefill, extra_body }), ["partial-with-json-object"]);
    assert.ok(!(await rulesIn({ ...prefill, extra_body }, { kimiFile: true })).includes("partial-with-json-object"));
  });

  it("checks the names in an MCP tool list, bare or in its envelope, and renames them in place", async () => {
    const tools = [{ name: "files.read", inputSchema: { type: "object" } }];
    for (const data of [tools, { tools }, { jsonrpc: "2.0", id: 1, result: { tools } }]) {
      assert.deepEqual(await findingsIn(data), ['error invalid-tool-name "files.read"']);
      assert.equal(await fixed(json(data)), json(data).replace("files.read", "files_read"));
    }
    assert.deepEqual(await findingsIn({ actions: tools }), []);
    assert.deepEqual(await findingsIn({ model: "claude-opus-4", tools }), []);
  });

  it("checks an MCP tool's inputSchema at the keyword", async () => {
    const inputSchema = { type: "object", properties: { path: { type: "str" } } };
    assert.deepEqual(await findingsIn({ tools: [{ name: "read", inputSchema }] }), ['error schema-rejected "str"']);
  });
});

describe("a request inside a JSON string", () => {
  it("is underlined within the escapes", () =>
    finds(json({ body: BAD }).replace("天", "\\u5929").replace('\\"a\\"', '«\\"a\\"»'), ORPHAN));

  it("goes by the URL around it", async () => {
    const har = (url) => ({ request: { url, postData: { text: json({ messages: [user(), result("a")] }) } } });
    assert.equal(
      (await read(json(har("https://api.moonshot.cn/v1/chat/completions")))).requests[0].target.kind,
      "kimi",
    );
    assert.deepEqual(await findingsIn(har("https://api.openai.com/v1/chat/completions")), []);
  });

  it("may be cut short by a log, which is no fault of the file", async () => {
    const analysis = await read(json({ body: `${BAD.slice(0, -2)},{"role":"us` }));
    assert.deepEqual([analysis.problems.length, certainFaults(analysis)], [1, []]);
  });

  it("is left alone where a message only quotes it", async () => {
    assert.deepEqual(
      await findingsIn(kimi([user(BAD)], { tools: [tool("search", { type: "object", title: BAD })] })),
      [],
    );
    assert.deepEqual(await findingsIn({ choices: [{ message: says(BAD) }] }), []);
  });

  it("is fixed as it would be on its own, at any depth of strings", () =>
    seeded(
      fc.asyncProperty(fc.string({ unit: "binary" }), fc.nat(2), fc.nat(2), async (words, depth, indent) => {
        const inner = json(
          kimi([user(`?${words}`), asks(call("b", "search", { words })), result("b"), result("a")]),
          null,
          indent,
        );
        const repair = async (text) => fixAll(await read(text), { unsafe: true });
        let outer = inner;
        for (let level = 0; level <= depth; level++) outer = json({ body: outer });
        const { analysis, passes } = await repair(outer);
        let unwrapped = analysis.text;
        for (let level = 0; level <= depth; level++) unwrapped = JSON.parse(unwrapped).body;
        assert.notEqual(unwrapped, inner);
        assert.equal(unwrapped, (await repair(inner)).analysis.text);
        assert.equal(passes.reduce(applyEdits, outer), analysis.text);
      }),
      60,
    ));
});

describe("what counts as a request", () => {
  const count = async (data, options?) => (await read(json(data), options)).requests.length;

  it("includes one whose every message is wrong", async () => {
    for (const messages of [[], [{ role: "usr", content: "Hi" }], "Hi", user(), null])
      assert.equal(await count(kimi(messages)), 1, json(messages));
    assert.equal(await count({ url: "https://api.moonshot.ai/v1/chat/completions", messages: [] }), 1);
    assert.equal(await count({ messages: [] }, { kimiFile: true }), 1);
    assert.equal(await count({ request: kimi([user()]) }, { kimiFile: true }), 1);
  });

  it("excludes counts, tables of texts and an app's empty conversation", async () => {
    for (const data of [kimi(12), kimi({ greeting: "Hi" }), kimi([], { title: "New chat" }), { messages: [] }])
      assert.equal(await count(data), 0, json(data));
  });
});
