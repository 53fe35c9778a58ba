/** Real tools, journals and exports, in a real window that starts in Restricted Mode. The tests run in order. */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { promisify } from "node:util";
import { ROOT } from "../../scripts/editors/choose.mjs";
import { violationsIn } from "../panel/page.mjs";
import { eventually } from "../support/eventually.ts";
import { call, kimi, tool, user } from "../support/messages.ts";
import { answers, calls, startMockApi } from "../support/mock-api.ts";
import { openWorkbench, shows } from "./workbench.mjs";

const FILES_SERVER = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-filesystem/dist/index.js");
const CLI = path.join(ROOT, "dist", "cli.js");
const ORDER = `require("fs").appendFileSync("orders.txt", "order\\n"); console.log("Order placed")`;
const WAIT = `require("fs").writeFileSync("pid.txt", String(process.pid)); setInterval(() => {}, 1000)`;

describe("sessions in a window", () => {
  let api, bench, page, panel;
  const click = (name) => panel.getByRole("button", { name, exact: true }).click();
  const orders = () =>
    fs.existsSync(path.join(bench.folder, "orders.txt")) ? bench.read("orders.txt").split("\n").length - 1 : 0;
  const ordering = (id) => calls(call(id, "place_order", '{"item":"apples"}'));
  const withCommand = (name, script) =>
    kimi([user("Write to ada@example.org about ACME-7.")], {
      tools: [tool(name)],
      lens: { tools: { [name]: { command: [process.execPath, script] } } },
    });
  const editorShows = (pattern) =>
    eventually(async () =>
      assert.match(
        (await page.locator(".monaco-editor.focused .view-lines").innerText())
          .replaceAll("\u00a0", " ")
          .replaceAll("\n", ""),
        pattern,
      ),
    );

  async function run(name, lens, ...replies) {
    api.script(...replies);
    await bench.command("View: Close All Editors");
    await bench.open(name);
    await bench.editor(name).locator(".codelens-decoration a", { hasText: lens }).click();
  }

  async function say(text) {
    await panel.getByRole("textbox").fill(text);
    await click("Send");
  }

  async function openJournal(name) {
    await bench.command("View: Close All Editors");
    await bench.command("Kimi Lens: Open a past session");
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "Open a journal file" }).click();
    await bench.pick(name);
  }

  async function discardEditor() {
    await bench.command("View: Revert and Close Editor");
  }

  before(async () => {
    api = await startMockApi();
    const settings = {
      "kimiLens.baseUrl": api.baseUrl,
      "kimiLens.redactPatterns": ["ACME-\\d+"],
      "editor.wordWrap": "on",
      "window.dialogStyle": "custom",
      "files.simpleDialog.enable": true,
    };
    bench = await openWorkbench({ settings, restricted: true });
    ({ page, panel } = bench);
    bench.write("order.cjs", ORDER);
    bench.write("wait.cjs", WAIT);
    bench.write("shop.kimi.json", JSON.stringify(withCommand("place_order", "order.cjs")));
    await bench.enterKey(api.baseUrl, "sk-made-up-for-this-test");
  });
  after(async () => {
    api.close();
    await bench?.close();
  });

  it("runs a command only once the workspace is trusted and the command approved", async () => {
    await run("shop.kimi.json", "Run Kimi session", ordering("a"), ordering("b"), answers("Ordered."));
    await shows(panel.locator(".consent"), /order\.cjs\s+Folder\s+\S+examples[^]*until you trust this workspace/);
    await click("Manage workspace trust");
    await page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click();
    await page.getByText("You trust this folder").waitFor();
    // Newer editors open it as a modal, and older ones as a tab.
    await page
      .locator('.monaco-modal-editor-block, .tab.active:has-text("Workspace Trust")')
      .locator(".codicon-close")
      .first()
      .click();
    await shows(panel.locator(".consent"), /Allow for this session/);
    assert.deepEqual(await violationsIn(panel.locator("html")), []);
    assert.equal(orders(), 0);
    await click("Allow for this session");
    await shows(panel.locator(".question"), /already run[^]*Order placed/);
    assert.equal(orders(), 1);
  });

  it("comes back after a reload, with its writes and without its approval", async () => {
    await panel.getByRole("textbox", { name: "Or tell the model" }).fill("Not sent yet");
    await bench.reload();
    await shows(panel.locator(".question"), /already run[^]*Order placed/);
    assert.equal(await panel.getByRole("textbox", { name: "Or tell the model" }).inputValue(), "Not sent yet");
    await click("Run again");
    await shows(panel.locator(".consent"), /order\.cjs/);
    await click("Always allow in this workspace");
    await click("Reuse");
    await shows(panel.locator("footer"), /Completed/);
    assert.deepEqual([orders(), api.requests.at(-1).body.messages.at(-1).content], [1, "Order placed"]);
  });

  it("runs again from an edited round, and asks before it repeats a write", async () => {
    api.script(ordering("c"), answers("Ordered again."));
    await click("Edit round 1, or run again from it");
    await panel.getByRole("textbox", { name: "Result of place_order" }).fill("Out of stock");
    await click("Run from here");
    await click("Run again");
    await shows(panel.locator("main"), /Ordered again/);
    assert.deepEqual([orders(), api.requests[0].body.messages.at(-1).content], [2, "Out of stock"]);
  });

  it("exports a round as a file and as curl, and the journal redacted", async () => {
    await click("Export the request of round 2");
    await bench.pick("Request file");
    await eventually(async () =>
      assert.match(await page.locator(".quick-input-box input").inputValue(), /round-2\.kimi\.json$/),
    );
    await page.keyboard.press("Enter");
    await bench.editor("round-2.kimi.json").waitFor();
    assert.deepEqual(JSON.parse(bench.read("round-2.kimi.json")).messages, api.requests[0].body.messages);

    await click("Export the request of round 1");
    await bench.pick("Shell command");
    await editorShows(/curl.*MOONSHOT_API_KEY/);
    await discardEditor();

    await click("Export a redacted journal, for a bug report");
    await editorShows(/kimi-lens-journal.*Write to (?!ada@)\S+ about (?!ACME)/);
    await discardEditor();
  });

  it("holds a write that is approved, and asks again in the simulator", async () => {
    await panel.getByRole("switch", { name: "Hold writes" }).click();
    await panel.getByRole("switch", { checked: true }).waitFor();
    await run("shop.kimi.json", "Run Kimi session", ordering("a"), answers("Ordered."));
    await panel.getByRole("button", { name: "Run", exact: true }).waitFor();
    assert.equal(orders(), 2);
    await panel.getByRole("switch").click();
    await click("Run");
    await shows(panel.locator("footer"), /Completed/);
    await run("shop.kimi.json", "Simulate");
    await shows(panel.locator(".consent"), /simulated, but this runs for real/);
    assert.equal(orders(), 3);
  });

  it("remembers a write when the file is run again, and asks for an approval that was forgotten", async () => {
    await run(
      "shop.kimi.json",
      "Run Kimi session",
      ordering("a"),
      answers("Ordered."),
      ordering("b"),
      answers("Twice."),
    );
    await shows(panel.locator("footer"), /Completed/);
    await click("Run again from the file");
    await shows(panel.locator(".question"), /already run[^]*Order placed/);
    await bench.command("Kimi Lens: Forget approved commands");
    await shows(page.locator(".notifications-toasts"), /forgotten in this workspace: 1/);
    await bench.command("Notifications: Clear All Notifications");
    await click("Run again");
    await shows(panel.locator(".consent"), /order\.cjs/);
    assert.equal(orders(), 4);
  });

  it("opens a journal of the command line, and asks once before it goes on at another endpoint", async () => {
    const other = await startMockApi(answers("From the terminal."));
    const args = [CLI, "run", "weather.kimi.json", "--base-url", other.baseUrl, "--journal", "cli.jsonl"];
    await promisify(execFile)(process.execPath, args, { cwd: bench.folder }).finally(other.close);
    api.script(answers("From the editor."), answers("Once more."));
    await openJournal("cli.jsonl");
    await shows(panel.locator("main"), /From the terminal/);

    const dialog = page.locator(".monaco-dialog-box");
    await say("Go on.");
    await shows(dialog, new RegExp(`at ${api.baseUrl}[^]*ran against ${other.baseUrl}`));
    await dialog.getByRole("button", { name: "Cancel" }).click();
    await panel.locator("textarea:not([readonly])").waitFor();
    assert.equal(api.requests.length, 0);
    await click("Send");
    await dialog.getByRole("button", { name: "Send it there" }).click();
    await shows(panel.locator("#app"), new RegExp(`${new URL(api.baseUrl).host}[^]*From the editor[^]*Completed`));
    await say("And again.");
    await shows(panel.locator("main"), /Once more/);
  });

  it("opens a journal of format 1, and goes on with it", async () => {
    fs.copyFileSync(path.join(ROOT, "test/fixtures/journal-v1.jsonl"), path.join(bench.folder, "old.jsonl"));
    await openJournal("old.jsonl");
    await shows(panel.locator("#app"), /Reminder at 2[^]*poll was called 3 times/);
    await say("Give up.");
    await shows(panel.locator("footer"), /Completed/);
  });

  it("leaves no process behind when the panel is closed, and goes on from the list", async () => {
    bench.write("slow.kimi.json", JSON.stringify(withCommand("wait", "wait.cjs")));
    await run("slow.kimi.json", "Run Kimi session", calls(call("a", "wait")), answers("Gave up."));
    await click("Allow for this session");
    const pid = await eventually(() => Number(/\d+/.exec(bench.read("pid.txt"))[0]));
    await bench.command("View: Close All Editors");
    await eventually(() => assert.throws(() => process.kill(pid, 0), /ESRCH/));

    await bench.command("Kimi Lens: Open a past session");
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "slow.kimi.json" }).click();
    await panel.getByRole("textbox", { name: "Or tell the model" }).fill("Never mind.");
    await click("Send");
    await shows(panel.locator("main"), /outcome unknown[^]*Gave up/);
  });

  it("calls a published MCP server", async () => {
    const mcpServers = { files: { command: process.execPath, args: [FILES_SERVER, "."] } };
    bench.write("mcp.kimi.json", JSON.stringify(kimi([user()], { lens: { mcpServers } })));
    await run(
      "mcp.kimi.json",
      "Run Kimi session",
      calls(call("a", "read_text_file", JSON.stringify({ path: path.join(bench.folder, "wait.cjs") }))),
      answers("Read."),
    );
    await shows(panel.locator(".ending"), /Start these MCP servers[^]*server-filesystem/);
    assert.equal(api.requests.length, 0);
    await click("Allow for this session");
    await shows(panel.locator("main"), /MCP server files: \d+ of \d+ tools[^]*setInterval[^]*Read\./);
  });

  it("saves a result typed by hand into the file, with its comments", async () => {
    const before = bench.read("parallel.kimi.json");
    await run("parallel.kimi.json", "Simulate");
    await panel.getByRole("textbox", { name: "Result of get_fare" }).fill('{"euros": 89}');
    await click("Answer");
    await click("Save to lens.tools");
    await shows(panel.locator(".save-result"), /Saved/);
    assert.equal(
      bench.read("parallel.kimi.json").replace(/,\s*"get_fare": \{ "result": \{"euros": 89\} \}/, ""),
      before,
    );
    assert.notEqual(bench.read("parallel.kimi.json"), before);
    await click("Run again from the file");
    await shows(panel.locator(".call:has-text('get_fare')"), /euros":89\}\s+lens\.tools/);
  });

  it("deletes past sessions", async () => {
    await bench.command("Kimi Lens: Delete past sessions");
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "mcp.kimi.json" }).waitFor();
    await page.locator(".quick-input-header").getByRole("checkbox").click();
    await page.getByRole("button", { name: "OK" }).click();
    await page.locator(".monaco-dialog-box").getByRole("button", { name: "Delete" }).click();
    await page.locator(".tab", { hasText: "Simulated:" }).waitFor({ state: "detached" });
    await eventually(async () => {
      await page.keyboard.press("Escape");
      await bench.command("Kimi Lens: Open a past session");
      await page.getByPlaceholder("This workspace has no past sessions").waitFor({ timeout: 3000 });
    });
    await page.keyboard.press("Escape");
  });

  it("inspects a capture, and follows its text after a reload", async () => {
    await bench.command("View: Close All Editors");
    await bench.open("parallel.sse");
    await bench.command("Kimi Lens: Inspect stream capture");
    await shows(panel.locator("#app"), /The stream is complete[^]*whole JSON[^]*merge by index/);
    await bench.reload();
    await shows(panel.locator("#app"), /The stream is complete/);
    await bench.command("View: Focus First Editor Group");
    await bench.open("parallel.sse", bench.read("parallel.sse").split("\n").indexOf("data: [DONE]") + 1);
    await bench.command("Delete Line");
    await shows(panel.locator("#app"), /not complete[^]*without data: \[DONE\]/);
  });
});
