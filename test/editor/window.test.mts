/** The packaged extension in a real window, driven by keyboard and mouse. The tests share the window, and run in order. */
import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { call, kimi, result, tool, user } from "../support/messages.ts";
import { answers, calls, frame, hangs, refuses, startMockApi } from "../support/mock-api.ts";
import { openWorkbench, shows } from "./workbench.mjs";

const KEY = "sk-made-up-for-this-test";

describe("in a window, from the package", () => {
  let api, bench, page, panel;
  const button = (name) => panel.getByRole("button", { name });

  before(async () => {
    api = await startMockApi();
    const settings = { "kimiLens.baseUrl": api.baseUrl };
    bench = await openWorkbench({ settings });
    ({ page, panel } = bench);
  });
  afterEach(() => bench.command("View: Close All Editors"));
  after(async () => {
    api.close();
    await bench?.close();
  });

  it("underlines the mistake, and repairs it by keyboard", async () => {
    await bench.open("broken.kimi.json", 8, 42);
    const squiggle = bench.editor("broken.kimi.json").locator(".squiggly-error");
    await squiggle.waitFor();
    assert.equal(await bench.quickFixMenu(), "Insert assistant message");
    await page.keyboard.press("Enter");
    await squiggle.waitFor({ state: "detached" });
    await bench.save("broken.kimi.json");
    assert.match(bench.read("broken.kimi.json"), /"role": "assistant",[^]*"id": "get_weather:0"[^]*"role": "tool"/);
  });

  it("selects a placeholder, so that typing replaces it", async () => {
    bench.write("bare.json", `[\n${JSON.stringify(user())},\n${JSON.stringify(result("call_1"))}\n]`);
    await bench.open("bare.json", 3, 33);
    await bench.editor("bare.json").locator(".squiggly-error").waitFor();
    await bench.quickFixMenu();
    await page.keyboard.press("Enter");
    await shows(page.locator("#status\\.editor\\.selection"), /9 selected/);
    await page.keyboard.insertText("get_tide");
    await bench.save("bare.json");
    assert.equal(JSON.parse(bench.read("bare.json"))[1].tool_calls[0].function.name, "get_tide");
  });

  it("opens the rule's page from the finding's code, offline", async () => {
    await bench.open("broken-agent.ts", 11, 48);
    await bench.editor("broken-agent.ts").locator(".squiggly-error").first().waitFor();
    await bench.command("Show or Focus Hover");
    await page.locator(".monaco-hover a.code-link").click();
    await shows(panel.locator("body"), /orphan-tool-result[^]*tool_call_id +is not found/);
  });

  it("says why a file is not checked, and offers to check it as Kimi", async () => {
    await bench.open("porting.ts");
    const hover = page.locator(".hover-language-status", { hasText: "Kimi Lens" });
    await eventually(async () => {
      await page.keyboard.press("Escape");
      await page.locator("#status\\.languageStatus").click();
      assert.match(await hover.innerText({ timeout: 1500 }), /not checked\s*The model is gpt-4o/);
    });
    await hover.getByText("Check as Kimi").click();
    await bench.editor("porting.ts").locator(".squiggly-error").waitFor();
  });

  it("offers the examples and the simulator, and shows the guard's stop", async () => {
    await bench.command("Kimi Lens: Run Kimi session");
    await bench.pick("A loop with no progress");
    await bench.pick("Use the built-in simulator");
    await shows(panel.locator("header"), /Simulator\. This is not Kimi/);
    await shows(panel.getByRole("alert"), /Stopped by the loop guard\s+get_job_status was called 9 times in a row/);
    await shows(
      panel.getByRole("region", { name: "Loop guard" }),
      /Same call ×9, stopped[^]*get_job_status\(\{"job":"export-42"\}\)/,
    );
    assert.deepEqual(
      (await panel.locator(".reminder h3").allInnerTexts()).map((text) => /\d/.exec(text)[0]),
      ["3", "5", "8"],
    );
    await panel.getByRole("textbox").fill("Give up, and tell me.");
    await panel.getByRole("textbox").press("Enter");
    await shows(panel.locator("footer"), /Completed/);
  });

  it("takes an answer by hand, by keyboard alone, in a run from the editor title", async () => {
    await bench.open("parallel.kimi.json");
    await page.locator('.editor-actions [aria-label^="Run Kimi session"]').click();
    await eventually(async () =>
      assert.equal(await panel.locator("textarea:focus").getAttribute("aria-label"), "Result of get_fare"),
    );
    await page.keyboard.type("89 euros");
    await page.keyboard.press("Enter");
    await shows(panel.locator(".round").last(), /celsius":17[^]*89 euros/);
    assert.deepEqual(await panel.locator(".arguments").allInnerTexts(), [
      '{"city":"Oslo"}',
      '{"city":"Rome"}',
      '{"from":"Oslo","to":"Rome"}',
    ]);
  });

  describe("against a server", () => {
    let files = 0;
    async function runFromLens(request, ...replies) {
      api.script(...replies);
      const name = `live-${++files}.kimi.json`;
      bench.write(name, JSON.stringify(request, null, 2));
      await bench.open(name);
      await bench.editor(name).locator(".codelens-decoration a", { hasText: "Run Kimi session" }).click();
    }

    before(() => bench.enterKey(api.baseUrl, KEY));

    it("sends the stored key, keeps it from the page, and shows the model's text as text", async () => {
      const markup = `<img src="${api.baseUrl}/pixel"><script>alert(1)</script> ![x](${api.baseUrl}/pixel)`;
      await runFromLens(
        kimi([user()], { tools: [tool("search")], lens: { tools: { search: { result: markup } } } }),
        calls(call("a")),
        answers(markup),
      );
      await shows(panel.locator("footer"), /Completed/);
      assert.deepEqual(
        [await panel.locator(".content").innerText(), await panel.locator("#app img, #app script").count()],
        [markup, 0],
      );
      assert.deepEqual(
        api.requests.map(({ headers }) => headers.authorization),
        [`Bearer ${KEY}`, `Bearer ${KEY}`],
      );
      await shows(panel.locator("header"), /^kimi-k3 127[^]*Tokens: 2,000 in \(800 cached\) · 200 out · \$0\.0068/);
      assert.ok(!(await panel.locator("html").innerHTML()).includes(KEY));
    });

    it("draws a reply as it arrives, and hangs up on Escape", async () => {
      const endless = hangs(
        frame({ reasoning_content: "Thinking" }) +
          frame({ tool_calls: [{ index: 0, ...call("a", "search", '{"q": "hal') }] }),
      );
      await runFromLens(kimi([user()]), endless);
      await shows(panel.locator(".round"), /Thinking[^]*search[^]*\{"q": "hal/);
      await page.keyboard.press("Escape");
      await endless.closed;
      await shows(panel.locator("footer"), /You stopped the session/);
    });

    it("hangs up when the panel is closed", async () => {
      const endless = hangs(frame({ content: "Going on" }));
      await runFromLens(kimi([user()]), endless);
      await shows(panel.locator(".round"), /Going on/);
      await bench.command("View: Close All Editors");
      await endless.closed;
    });

    it("holds a broken request, and explains the 400 if it is sent anyway", async () => {
      await runFromLens(
        kimi([user(), result("a")]),
        refuses(400, "invalid_request_error", "Invalid request: tool_call_id  is not found"),
      );
      await shows(panel.getByRole("alert"), /Not sent[^]*orphan-tool-result/);
      assert.equal(api.requests.length, 0);
      await button("Send anyway").click();
      await shows(panel.getByRole("alert"), /A tool result matches no call[^]*Put the assistant message[^]*HTTP 400/);
    });

    it("explains a 401, and goes on with the key that is entered then", async () => {
      await runFromLens(
        kimi([user()]),
        refuses(401, "invalid_authentication_error", "Invalid Authentication"),
        answers("Hello"),
      );
      await shows(panel.getByRole("alert"), /did not accept the API key/);
      await bench.enterKey(api.baseUrl, `${KEY}-2`);
      await button("Try again").click();
      await shows(panel.locator("footer"), /Completed/);
      assert.equal(api.requests[1].headers.authorization, `Bearer ${KEY}-2`);
    });

    it("keeps a typed turn when the key prompt that it brings up is cancelled", async () => {
      await runFromLens(kimi([user()]), answers("Hello"));
      await shows(panel.locator("footer"), /Completed/);
      await bench.command("Kimi Lens: Remove API key");
      await page.getByText("was removed").first().waitFor();
      await panel.getByRole("textbox").fill("A turn worth keeping");
      await panel.getByRole("textbox").press("Enter");
      await page.getByPlaceholder("Which endpoint issued the key?").press("Escape");
      assert.equal(await panel.locator("textarea:not([readonly])").inputValue(), "A turn worth keeping");
      await bench.enterKey(api.baseUrl, KEY);
      await panel.getByRole("textbox").press("Enter");
      await eventually(() => assert.deepEqual(api.requests[1].body.messages.at(-1), user("A turn worth keeping")));
    });

    it("asks for the model of a bare list", async () => {
      await runFromLens([user()], answers("Hello"));
      await bench.pick("kimi-k3");
      await shows(panel.locator("footer"), /Completed/);
      assert.deepEqual([api.requests[0].body.model, api.requests[0].body.messages], ["kimi-k3", [user()]]);
    });
  });
});
