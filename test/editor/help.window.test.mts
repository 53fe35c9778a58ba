/** Editor help as a user meets it. KIMI_LENS_TEST_PICTURES names a folder for a picture of how each test ends. */
import assert from "node:assert/strict";
import path from "node:path";
import { eventually } from "../support/eventually.ts";
import { asks, call, kimi, result, user } from "../support/messages.ts";
import { openWorkbench, shows } from "./workbench.mjs";

describe("editor help in a window", () => {
  let bench, page;
  const hover = () => page.locator(".monaco-hover:visible");
  const suggestions = () => page.locator(".suggest-widget.visible .tree");
  const toasts = () => page.locator(".notifications-toasts");
  const copy = (text) => page.evaluate((copied) => navigator.clipboard.writeText(copied), text);

  async function picture(title) {
    const folder = process.env.KIMI_LENS_TEST_PICTURES;
    const name = `${title.replace(/\W+/g, "-")}.png`;
    if (folder) await page.screenshot({ path: path.join(folder, name), animations: "disabled" });
  }

  before(async () => {
    const settings = { "workbench.colorTheme": "Dark Modern" };
    bench = await openWorkbench({ settings });
    ({ page } = bench);
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  });
  afterEach(async function () {
    await picture(this.currentTest.title);
    await page.keyboard.press("Escape");
    for (let dirty = await page.locator(".tab.dirty").count(); dirty > 0; dirty--) {
      await page.locator(".tab.dirty").first().click();
      await bench.command("View: Revert and Close Editor");
      await eventually(async () => assert.equal(await page.locator(".tab.dirty").count(), dirty - 1));
    }
    await bench.command("View: Close All Editors");
    await bench.command("Notifications: Clear All Notifications");
  });
  after(() => bench?.close());

  it("starts no server for a file that is not about Kimi", async () => {
    bench.write("sum.ts", "export const sum = (a: number, b: number) => a + b;\n");
    await bench.open("sum.ts");
    await bench.command("Kimi Lens: Show log");
    await page.locator(".output-view .view-lines").waitFor();
    assert.doesNotMatch(await page.locator(".output-view .view-lines").innerText(), /server/);
    await bench.open("broken.kimi.json");
    await shows(page.locator(".output-view .view-lines"), /server\shas\sstarted/);
    await bench.command("View: Toggle Panel Visibility");
  });

  it("shows a model's facts on hover", async () => {
    bench.write("model.py", '\n\nMODEL = "kimi-k2.6"\n');
    await bench.open("model.py", 3, 14);
    await eventually(async () => {
      await bench.command("Show or Focus Hover");
      assert.match(await hover().innerText({ timeout: 3000 }), /Due to retire[^]*262,144 tokens[^]*\$0\.95 input/);
    });
  });

  it("completes a model id", async () => {
    bench.write("new.kimi.json", '{\n  "model": \n}');
    await bench.open("new.kimi.json", 2, 12);
    await page.keyboard.type('"');
    await shows(suggestions(), /^kimi-k3\.1-pro\s+recommended/);
  });

  it("completes the id of a pending call", async () => {
    const turn = asks(call("weather:0", "weather", '{"city":"Oslo"}'), call("time:1", "time", '{"zone":"CET"}'));
    const lines = [user(), turn, result("weather:0")].map((message) => `  ${JSON.stringify(message)},`);
    bench.write(
      "ids.ts",
      `const messages = [\n${lines.join("\n")}\n  { role: "tool", content: "12:00", tool_call_id:  },\n];\n`,
    );
    await bench.open("ids.ts", 5, 51);
    await page.keyboard.type('"');
    await shows(suggestions(), /^time:1\s+time\(/);
  });

  it("opens a curl command from the clipboard at its finding, without the key", async () => {
    const body = JSON.stringify(kimi([user("A coat?"), result("weather:0")], { temperature: 0.2 }));
    await copy(`curl https://api.moonshot.ai/v1/chat/completions -H "Authorization: Bearer sk-made-up" -d '${body}'`);
    await bench.command("Kimi Lens: Check request from clipboard");
    await shows(hover(), /orphan-tool-result/);
    assert.doesNotMatch(await bench.editor("clipboard.kimi.json").innerText(), /sk-made-up/);
  });

  it("says when the clipboard's request is clean, and when there is none", async () => {
    await copy("Hello.");
    await bench.command("Kimi Lens: Check request from clipboard");
    await shows(toasts(), /holds no request/);
    await copy("DEBUG body={'model': 'kimi-k3', 'messages': [{'role': 'user', 'content': 'Hi'}], 'stream': True}");
    await bench.command("Kimi Lens: Check request from clipboard");
    await shows(toasts(), /nothing wrong/);
    await bench.save("clipboard.kimi.json");
    assert.equal(JSON.parse(bench.read("clipboard.kimi.json")).stream, true);
  });

  it("underlines a notebook cell, and runs the request of another", async () => {
    const cells = [
      '%pip install openai\nmessages = [{"role": "user", "content": input("Ask: ")}]',
      'client.chat.completions.create(model="kimi-k3", messages=messages, timeout=9)',
      'client.chat.completions.create(model="kimi-k3", temperature=0.2, messages=[{"role": "user", "content": "Hi"}])',
    ].map((source) => ({ cell_type: "code", metadata: {}, outputs: [], execution_count: null, source }));
    bench.write("agent.ipynb", JSON.stringify({ cells, metadata: { language_info: { name: "python" } }, nbformat: 4 }));
    await bench.quickOpen(path.join(bench.folder, "agent.ipynb"), "agent.ipynb");
    await page.locator(".notebook-editor .squiggly-error, .notebookOverlay .squiggly-error").waitFor();
    await page.locator(".cell-editor-part", { hasText: "messages=messages" }).getByText("Simulate").click();
    await shows(page.locator(".quick-input-message"), /input\("Ask: "\)/);
    await bench.answer("Is it cold in Oslo?");
    await shows(bench.panel.locator("body"), /Is it cold in Oslo\?/);
    await shows(bench.panel.locator("main"), /leaves out: timeout/);
    assert.equal(await page.locator(".notification-list-item").count(), 0);
  });

  it("inserts a tool loop from a snippet", async () => {
    bench.write("loop.py", "");
    await bench.open("loop.py");
    await page.keyboard.type("kimi-loop");
    await shows(suggestions(), /kimi-loop-stream/);
    await page.keyboard.press("Enter");
    await bench.save("loop.py");
    assert.match(bench.read("loop.py"), /^import json\n[^]*\n {8}messages\.append\(choice\.message\)/);
  });

  it("checks the workspace into Problems", async () => {
    await bench.command("Kimi Lens: Check workspace");
    await shows(toasts(), /Files checked: \d+\. Errors: [1-9]/);
    await shows(page.locator(".markers-panel"), /broken-agent\.ts/);
  });

  it("walks from a problem to its fix", async () => {
    await bench.command("View: Toggle Panel Visibility");
    await bench.command("Welcome: Open Walkthrough...");
    await bench.pick("Get started with Kimi Lens");
    await bench.panel.locator("svg").waitFor();
    await picture("walkthrough");
    await page.getByRole("button", { name: "Open a broken request", exact: true }).click();
    await shows(hover(), /orphan-tool-result/);
    assert.equal(await page.locator(".tab", { hasText: "example.kimi.json" }).count(), 1);
    await picture("walkthrough problem");
    const squiggle = bench.editor("example.kimi.json").locator(".squiggly-error");
    await page.locator(".getting-started-step", { hasText: "Fix it" }).click();
    await page.getByRole("button", { name: "Show the quick fix", exact: true }).click();
    await shows(page.locator(".action-widget .monaco-list-row.action.focused"), /Insert assistant message/);
    await page.keyboard.press("Enter");
    await squiggle.waitFor({ state: "detached" });
  });

  it("runs offline from the walkthrough", async () => {
    await bench.command("Welcome: Open Walkthrough...");
    await bench.pick("Get started with Kimi Lens");
    await page.locator(".getting-started-step", { hasText: "Run offline" }).click();
    await page.getByRole("button", { name: "Run a simulated session", exact: true }).click();
    await page.locator(".tab", { hasText: "loop.kimi.json" }).waitFor();
  });
});
