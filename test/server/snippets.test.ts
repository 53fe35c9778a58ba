import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import esbuild from "esbuild";
import { MODELS } from "../../src/api/models";
import { ROOT, useScratchFolder } from "../support/cli";
import { call } from "../support/messages";
import { answers, calls, startMockApi } from "../support/mock-api";

/** Each snippet as it stands once it is inserted, with every placeholder at its default. */
function snippetsOf(language) {
  const snippets = JSON.parse(fs.readFileSync(path.join(ROOT, "snippets", `${language}.json`), "utf8"));
  return Object.values(snippets).map(({ prefix, body }) => [
    prefix,
    body.join("\n").replace(/\\\$|\$0|\$\{\d:([^}]*)\}/g, (all, text) => text ?? (all === "$0" ? "" : "$")),
  ]);
}

describe("the snippets", () => {
  const scratch = useScratchFolder();
  const rulesIn = async (name, text) => {
    scratch.write(name, text);
    return (await scratch.cli(["check", name, "--format", "json"])).json.map(({ rule }) => rule);
  };

  for (const [language, ending] of [
    ["typescript", "ts"],
    ["python", "py"],
  ]) {
    for (const [prefix, text] of snippetsOf(language)) {
      it(`${prefix} in ${language} lints clean, and not because its loop goes unread`, async () => {
        assert.ok(text.includes(`"${MODELS[0].id}"`));
        assert.deepEqual(await rulesIn(`agent.${ending}`, text), []);
        const withoutReply = text.replace(
          /(before the results\.\n(.*const reply.*\n)?)\s*messages\.\w+\([^)]*\);?\n/,
          "$1",
        );
        assert.deepEqual(await rulesIn(`agent.${ending}`, withoutReply), ["loop-missing-assistant-message"]);
      });
    }
  }

  for (const [prefix, text] of snippetsOf("typescript")) {
    it(`${prefix} in typescript runs on the openai SDK, and answers even a broken call`, async () => {
      const toolCalls = [call("a", "get_weather", '{"city":"Oslo"}'), call("b", "get_weather", "{")];
      const whole = (message, reason) => (response) =>
        response
          .writeHead(200, { "content-type": "application/json" })
          .end(JSON.stringify({ choices: [{ message: { role: "assistant", ...message }, finish_reason: reason }] }));
      const api = await (prefix.endsWith("stream")
        ? startMockApi(calls(...toolCalls), answers("Yes."))
        : startMockApi(
            whole({ reasoning_content: "Look it up.", tool_calls: toolCalls }, "tool_calls"),
            whole({ content: "Yes." }, "stop"),
          ));
      try {
        const { code } = esbuild.transformSync(`${text}\nrunAgent("A coat?").then(console.log);`, {
          loader: "ts",
          format: "cjs",
        });
        const env = { ...process.env, MOONSHOT_API_KEY: "made-up", MOONSHOT_BASE_URL: api.baseUrl };
        assert.match(code, /baseURL: process\.env\.MOONSHOT_BASE_URL/);
        const { stdout } = await promisify(execFile)(process.execPath, ["-e", code], { cwd: ROOT, env });
        const [, reply, first, second] = api.requests[1].body.messages;
        assert.deepEqual([stdout, reply.reasoning_content, reply.tool_calls], ["Yes.\n", "Look it up.", toolCalls]);
        assert.deepEqual([JSON.parse(first.content).city, second.content.startsWith("Error")], ["Oslo", true]);
        assert.deepEqual(await rulesIn("sent.json", api.requests[1].text), ["invalid-tool-arguments"]);
      } finally {
        api.close();
      }
    });
  }
});
