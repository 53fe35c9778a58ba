/** The contributed schemas, through the service with which VS Code applies them. */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { TextDocument, getLanguageService } from "vscode-json-languageservice";
import { CONFIG } from "../../schemas/config";
import { LENS } from "../../schemas/lens";
import { REQUEST } from "../../schemas/request";
import { SCENARIOS, readLens } from "../../src/session/lens";
import { ALL_RULES } from "../../src/source/catalogue";
import { parseConfig } from "../../src/workspace/config";
import { ROOT } from "../support/cli";

function inEditor(schema, marked) {
  const service = getLanguageService({});
  service.configure({ schemas: [{ uri: "test:schema", fileMatch: ["*"], schema: structuredClone(schema) }] });
  const document = TextDocument.create("file:///a.json", "jsonc", 1, marked.replace("‸", ""));
  const [tree, position] = [service.parseJSONDocument(document), document.positionAt(marked.indexOf("‸"))];
  return {
    faults: async () => (await service.doValidation(document, tree)).map(({ message }) => message),
    labels: async () => (await service.doComplete(document, position, tree)).items.map(({ label }) => label),
    hover: async () => JSON.stringify((await service.doHover(document, position, tree)).contents),
  };
}

function withoutKey(schema, unwanted) {
  return {
    ...schema,
    properties: Object.fromEntries(Object.entries(schema.properties).filter(([key]) => key !== unwanted)),
  };
}

function refusal(read) {
  try {
    read();
    return undefined;
  } catch (error) {
    return error.message;
  }
}

/** Each key that the schema knows, and a misspelt one, with values of every kind. */
function* variants(schema, depth = 0) {
  yield* [null, true, -1, 0, 1.5, 5, 1e9, "", "kimi-k3", [], ["a"], [3], {}, ...(schema.enum ?? [])];
  const members = { ...schema.properties, other: schema.additionalProperties || {} };
  if (depth > 3 || !(schema.properties || schema.additionalProperties)) return;
  const required = Object.fromEntries((schema.required ?? []).map((key) => [key, "node"]));
  for (const [key, member] of Object.entries(members))
    for (const value of variants(member, depth + 1)) yield { ...required, [key]: value };
}

describe("the schemas", () => {
  /** Only a reader knows whether one value fits another, and only there may it refuse more than the schema. */
  async function agree(schema, read, crossChecks) {
    for (const value of variants(schema)) {
      const text = JSON.stringify(value);
      const [[fault], refused] = [await inEditor(schema, text).faults(), refusal(() => read(value))];
      // A reader may take a null for a key that is absent.
      if (fault) assert.ok(refused || /:null\}+$/.test(text), `${text} is valid, but: ${fault}`);
      else if (refused) assert.match(refused, crossChecks, text);
    }
  }

  it("accept the same configs as the linter", () =>
    agree(
      withoutKey(CONFIG, "$schema"),
      (value) => parseConfig(JSON.stringify(value)),
      /no known model|usd\.\w+ is missing/,
    ));

  it("accept the same lens keys as a session", () => agree(LENS, readLens, /exactly one of/));

  it("know every key that a session takes", () => {
    const { guard, tools, mcpServers } = LENS.properties;
    for (const [lens, schema] of [
      [{ other: 1 }, LENS],
      [{ guard: { other: 1 } }, guard],
      [{ tools: { a: { other: 1 } } }, tools.additionalProperties],
      [{ mcpServers: { a: { other: 1 } } }, mcpServers.additionalProperties],
    ]) {
      const [, taken] = /It takes: (.*)\.$/.exec(refusal(() => readLens(lens)));
      assert.deepEqual(Object.keys(schema.properties).sort(), taken.split(", ").sort());
    }
    assert.equal(LENS.properties.scenario.markdownEnumDescriptions.filter(Boolean).length, SCENARIOS.length);
  });

  it("leave every fault of a request to the rules", async () => {
    for (const value of variants(withoutKey(REQUEST, "lens")))
      assert.deepEqual(await inEditor(REQUEST, JSON.stringify(value)).faults(), []);
    const messages = [{ role: "developer", tool_calls: [{ type: 1, function: { arguments: {} } }] }, 1];
    assert.deepEqual(await inEditor(REQUEST, JSON.stringify({ messages, tools: [{ name: "a b" }] })).faults(), []);
  });

  it("find nothing in the examples", async () => {
    const folder = path.join(ROOT, "examples");
    const names = fs.readdirSync(folder).filter((name) => name.endsWith(".kimi.json"));
    assert.notEqual(names.length, 0);
    for (const name of names)
      assert.deepEqual(await inEditor(REQUEST, fs.readFileSync(path.join(folder, name), "utf8")).faults(), [], name);
  });

  it("complete and explain", async () => {
    const labels = (schema, marked) => inEditor(schema, marked).labels();
    assert.deepEqual(
      await labels(CONFIG, '{"rules": {‸}}'),
      ALL_RULES.map(({ id }) => id),
    );
    assert.deepEqual(await labels(REQUEST, '{"messages": [{"role": ‸}]}'), [
      '"system"',
      '"user"',
      '"assistant"',
      '"tool"',
    ]);
    const keys = await labels(REQUEST, "{‸}");
    assert.deepEqual(
      ["lens", "tools", "temperature"].map((key) => keys.includes(key)),
      [true, true, false],
    );
    assert.match(await inEditor(REQUEST, '{"lens": {"guard": {"stop‸At": 4}}}').hover(), /no further request.*`9`/);
    const twoAnswers = '{"lens": {"tools": {"a": {"result": 1, "command": ["x"]}}}}';
    assert.match((await inEditor(REQUEST, twoAnswers).faults())[0], /only one of/);
  });
});
