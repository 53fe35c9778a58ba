/** Tables of requests for one rule. Each runs as JSON and as code, so that a fix is tried in both writers. */
import assert from "node:assert/strict";
import { valueAt } from "../../src/lint/data";
import { lint } from "../../src/lint/lint";
import { WHOLE_REQUEST } from "../../src/lint/rule";
import { resolveTarget } from "../../src/lint/target";
import { fixAll } from "../../src/source/apply-fixes";
import { NO_CONFIG } from "../../src/source/config";
import { read } from "../support/lint";
import { kimi, tool, user } from "../support/messages";

export const ask = (more = {}) => kimi([user()], more);
export const withSchema = (schema) => ask({ tools: [tool("search", schema)] });
export const object = (properties, more = {}) => ({ type: "object", properties, ...more });
export const withField = (schema, more = {}) => withSchema(object({ a: schema }, more));

export const CLIENT = 'const client = new OpenAI({ baseURL: "https://api.moonshot.ai/v1" });\n';
export const sending = (fields) =>
  `${CLIENT}client.chat.completions.create({ messages: [{ role: "user", content: "Hi" }], ${fields} });`;

export function lintData(request, around = {}) {
  return lint({ request, extent: WHOLE_REQUEST, target: resolveTarget(request, around) });
}

/** That a K2 model is due to retire is beside the point, except for the rule that says so. */
const isAside = (rule, finding) =>
  rule !== finding.rule && finding.rule === "retired-model" && finding.severity === "hint";

/** A case is a request, its findings as "severity end.of.the.path", and optionally the request after the preferred fixes. */
export function reports(rule, cases) {
  for (const [name, [request, expected, after]] of Object.entries(cases)) {
    it(`reports ${name}`, async () => {
      const findings = lintData(request).filter((finding) => !isAside(rule, finding));
      const wanted = [expected].flat().map((each) => each.split(" "));
      assert.deepEqual(
        findings.map(({ rule, severity, at }, index) => {
          const steps = wanted[index]?.[1].split(".").length ?? at.path.length;
          return [rule, severity, at.path.slice(-steps).join(".")];
        }),
        wanted.map((each) => [rule, ...each]),
      );
      for (const { at } of findings) assert.notEqual(valueAt(request, at.path.slice(0, 1)), undefined);
      if (after === undefined) return;
      const config = { ...NO_CONFIG, rules: rule === "retired-model" ? {} : { "retired-model": "off" } };
      const json = JSON.stringify(request, null, 2);
      for (const [language, text] of [
        ["json", json],
        ["javascript", `client.chat.completions.create(${json});`],
      ]) {
        const { analysis } = fixAll(await read(text, { language, config }), { unsafe: true });
        const client = { chat: { completions: { create: (sent) => sent } } };
        const result = new Function("client", `return ${analysis.text}`)(client);
        assert.deepEqual(result, after, `${language}: ${analysis.text}`);
      }
    });
  }
}

export function accepts(cases, around = {}) {
  for (const [name, request] of Object.entries(cases)) {
    it(`accepts ${name}`, () => {
      const findings = lintData(request, around).filter((finding) => !isAside("", finding));
      assert.deepEqual(
        findings.map(({ message }) => message),
        [],
      );
    });
  }
}
