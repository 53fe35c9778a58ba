/** "Watch my agent" in a real window. The tests share the window and the watch, and run in order. */
import assert from "node:assert/strict";
import { violationsIn } from "../panel/page.mjs";
import { ask, call, calling, replyWith, request, result, saying, startUpstream, user } from "../proxy/support.ts";
import { eventually } from "../support/eventually.ts";
import { openWorkbench, shows } from "./workbench.mjs";

const ASK = user("When is high tide in Brest?");
const LOOK_UP = calling(call("get_tide:0", "get_tide", '{"port": "Brest"}'));
const FOUND = result("get_tide:0", "12:04");

describe("Watch my agent", () => {
  let upstream, bench, page, panel, url, source;
  const button = (name) => panel.getByRole("button", { name }).first();
  const send = (messages) => ask(`${url}/chat/completions`, { body: request(messages) });

  async function watch(file) {
    await bench.open(file);
    await bench.command("Kimi Lens: Watch my agent");
    await shows(page.locator(".quick-input-list .monaco-list-row").first(), new RegExp(`Found in ${file}`));
    await bench.pick(upstream.baseUrl);
    url = await panel.locator(".base-url .code").innerText();
  }

  before(async () => {
    upstream = await startUpstream((response, seen) => {
      const { messages } = seen.json();
      if (messages[1]?.role !== "tool")
        return replyWith(response, seen.json(), messages.length === 1 ? LOOK_UP : saying("At 12:04."));
      const error = { message: "Invalid request: tool_call_id  is not found", type: "invalid_request_error" };
      response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    });
    const settings = {
      "kimiLens.baseUrl": upstream.baseUrl,
      "terminal.integrated.gpuAcceleration": "off",
    };
    bench = await openWorkbench({ settings });
    ({ page, panel } = bench);
    source = `import OpenAI from "openai";\n\nconst client = new OpenAI({ baseURL: "${upstream.baseUrl}" });\nawait client.chat.completions.create({ model: "kimi-k3", messages: [{ role: "user", content: "Hi" }] });\n`;
    bench.write("agent.ts", source);
    bench.write(
      "agent.py",
      `import os\nfrom openai import OpenAI\n\nclient = OpenAI(base_url=os.getenv("TIDE_URL", "${upstream.baseUrl}"))\nclient.chat.completions.create(model="kimi-k3", messages=[{"role": "user", "content": "Hi"}])\n`,
    );
  });
  after(async () => {
    upstream.close();
    await bench?.close();
  });

  it("finds the client's URL, says what to check, and makes the one-line edit", async () => {
    await watch("agent.ts");
    await shows(panel.locator("main"), /Waiting for your agent[^]*If nothing comes/);
    assert.deepEqual(await violationsIn(panel.locator("html")), []);
    await button("Point agent.ts:3 here").click();
    await eventually(() => assert.equal(bench.read("agent.ts"), source.replace(upstream.baseUrl, url)));
  });

  it("shows a 400 beside its finding, and opens the body with its squiggle and quick fix", async () => {
    await send([ASK]);
    assert.equal((await send([ASK, FOUND])).status, 400);
    await shows(panel.locator(".watch-card.error"), /answered 400[^]*tool_call_id +is not found[^]*orphan-tool-result/);
    assert.deepEqual(await violationsIn(panel.locator("html")), []);
    await button("Open at messages[1].tool_call_id").click();
    await bench.editor("request-2.kimi.json").locator(".squiggly-error").waitFor();
    assert.equal(await bench.quickFixMenu(), "Insert assistant message");
    await page.keyboard.press("Escape");
    await bench.command("View: Revert and Close Editor");
  });

  it("keeps conversations apart, and shows both versions of a reply", async () => {
    await send([ASK]);
    await send([ASK, { ...LOOK_UP, reasoning_content: "" }, FOUND]);
    await shows(
      panel.locator(".watch-card.warning"),
      /lost the reply's reasoning[^]*I should look that up[^]*\(nothing\)/,
    );
    assert.equal(await panel.getByRole("option").count(), 2);
    await button("Compare in the editor").click();
    await shows(page.locator(".monaco-diff-editor .editor.modified"), /"reasoning_content":\s""/);
  });

  it("goes on while its panel is closed, and offers to undo the edit when it stops", async () => {
    await bench.command("View: Close All Editors");
    assert.equal((await send([user("And in Hull?")])).status, 200);
    await page.locator('.statusbar-item[id$="kimiLens.watch"]').click();
    await shows(panel.getByRole("listbox"), /And in Hull/);
    await button("Stop").click();
    await button("Undo the edit").click();
    await eventually(() => assert.equal(bench.read("agent.ts"), source));
    await button("Undo the edit").waitFor({ state: "detached" });
    await assert.rejects(send([ASK]), { code: "ECONNREFUSED" });
  });

  it("reopens the recording from its journal", async () => {
    await bench.command("View: Close All Editors");
    await bench.command("Kimi Lens: Open a past session");
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "agent.ts" }).click();
    await panel.getByRole("option").first().click();
    await shows(panel.locator("main"), /dropped the assistant message[^]*answered 400/);
    await bench.command("View: Close All Editors");
  });

  it("opens a terminal that sets the variable which the code reads, and not OPENAI_BASE_URL", async () => {
    const earlier = url;
    await watch("agent.py");
    assert.equal(url, earlier, "an upstream keeps its port");
    const terminal = page.locator(".terminal-wrapper.active .xterm");
    await shows(terminal, /TIDE_URL points to Kimi Lens[^]*[$#>%]/);
    await terminal.click();
    await page.keyboard.type(`node -p "[process.env.TIDE_URL, typeof process.env.OPENAI_BASE_URL].join()"\n`);
    await shows(terminal, new RegExp(`${url},undefined`));
  });

  it("comes back as its recording after the window is reloaded", async () => {
    await send([user("And in Cork?")]);
    await shows(panel.getByRole("listbox"), /And in Cork/);
    await bench.reload();
    await shows(panel.locator("#app"), /Recorded[^]*And in Cork/);
  });
});
