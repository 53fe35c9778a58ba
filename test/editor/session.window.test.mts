/** Real tools, journals and exports, in a real window that starts in Restricted Mode. The tests run in order. */
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { violationsIn } from "../panel/page.mjs";
import { eventually } from "../support/eventually.ts";
import { call, kimi, tool, user } from "../support/messages.ts";
import { answers, calls, startMockApi } from "../support/mock-api.ts";
import { openWorkbench } from "./workbench.mjs";

const FILES_SERVER = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-filesystem/dist/index.js");
const ORDER = `require("fs").appendFileSync("orders.txt", "order\\n"); console.log("Order placed")`;
const WAIT = `require("fs").writeFileSync("pid.txt", String(process.pid)); setInterval(() => {}, 1000)`;

describe("sessions in a window", () => {
  let api, bench, page, panel;
  const shows = (selector, pattern) =>
    eventually(async () => assert.match(await panel.locator(selector).innerText(), pattern), 40);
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
    bench = await openWorkbench({ executable: process.env.KIMI_LENS_TEST_EXECUTABLE, settings, restricted: true });
    ({ page, panel } = bench);
    bench.write("order.cjs", ORDER);
    bench.write("wait.cjs", WAIT);
    bench.write("shop.kimi.json", JSON.stringify(withCommand("place_order", "order.cjs")));
    await bench.command("Kimi Lens: Set API key");
    await bench.pick(`Enter a key for ${new URL(api.baseUrl).host}`);
    await page.locator(".quick-input-box input[type=password]").waitFor();
    await bench.answer("sk-made-up-for-this-test");
    await page.locator(".quick-input-widget").waitFor({ state: "hidden" });
  });
  after(async () => {
    api.close();
    await bench?.close();
  });

  it("runs a command only once the workspace is trusted and the command approved", async () => {
    await run("shop.kimi.json", "Run Kimi session", ordering("a"), ordering("b"), answers("Ordered."));
    await shows(".consent", /order\.cjs\s+Folder\s+\S+examples[^]*until you trust this workspace/);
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
    await shows(".consent", /Allow for this session/);
    assert.deepEqual(await violationsIn(panel.locator("html")), []);
    assert.equal(orders(), 0);
    await click("Allow for this session");
    await shows(".question", /already run[^]*Order placed/);
    assert.equal(orders(), 1);
  });

  it("comes back after a reload, with its writes and without its approval", async () => {
    await panel.getByRole("textbox", { name: "Or tell the model" }).fill("Not sent yet");
    await Promise.all([page.waitForEvent("load"), bench.command("Developer: Reload Window")]);
    await shows(".question", /already run[^]*Order placed/);
    assert.equal(await panel.getByRole("textbox", { name: "Or tell the model" }).inputValue(), "Not sent yet");
    await click("Run again");
    await shows(".consent", /order\.cjs/);
    await click("Always allow in this workspace");
    await click("Reuse");
    await shows("footer", /Completed/);
    assert.deepEqual([orders(), api.requests.at(-1).body.messages.at(-1).content], [1, "Order placed"]);
  });

  it("runs again from an edited round, and asks before it repeats a write", async () => {
    api.script(ordering("c"), answers("Ordered again."));
    await click("Edit round 1, or run again from it");
    await panel.getByRole("textbox", { name: "Result of place_order" }).fill("Out of stock");
    await click("Run from here");
    await click("Run again");
    await shows("main", /Ordered again/);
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
    await shows("footer", /Completed/);
    await run("shop.kimi.json", "Simulate");
    await shows(".consent", /simulated, but this runs for real/);
    assert.equal(orders(), 3);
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
    await shows("main", /outcome unknown[^]*Gave up/);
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
    await shows(".ending", /Start these MCP servers[^]*server-filesystem/);
    assert.equal(api.requests.length, 0);
    await click("Allow for this session");
    await shows("main", /MCP server files: \d+ of \d+ tools[^]*setInterval[^]*Read\./);
  });

  it("saves a result typed by hand into the file, with its comments", async () => {
    const before = bench.read("parallel.kimi.json");
    await run("parallel.kimi.json", "Simulate");
    await panel.getByRole("textbox", { name: "Result of get_fare" }).fill('{"euros": 89}');
    await click("Answer");
    await click("Save to lens.tools");
    await shows(".save-result", /Saved/);
    assert.equal(
      bench.read("parallel.kimi.json").replace(/,\s*"get_fare": \{ "result": \{"euros": 89\} \}/, ""),
      before,
    );
    assert.notEqual(bench.read("parallel.kimi.json"), before);
    await click("Run again from the file");
    await shows(".call:has-text('get_fare')", /euros":89\}\s+lens\.tools/);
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

  it("inspects a capture, and follows its text", async () => {
    await bench.command("View: Close All Editors");
    await bench.open("parallel.sse");
    await bench.command("Kimi Lens: Inspect stream capture");
    await shows("#app", /The stream is complete[^]*whole JSON[^]*merge by index/);
    bench.write("parallel.sse", bench.read("parallel.sse").replace("data: [DONE]", ""));
    await shows("#app", /not complete[^]*without data: \[DONE\]/);
  });
});
