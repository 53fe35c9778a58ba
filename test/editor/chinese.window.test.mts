/** Each process loads the translations for itself: the extension, the server, the page and the proxy's recorder. */
import assert from "node:assert/strict";
import { violationsIn } from "../panel/page.mjs";
import { ask } from "../proxy/support.ts";
import { kimi, result, user } from "../support/messages.ts";
import { refuses, startMockApi } from "../support/mock-api.ts";
import { openWorkbench, shows } from "./workbench.mjs";

const CHINESE = /\p{Script=Han}/u;
// Desktop VS Code takes a display language only from a language pack, which has to be downloaded.
const inCodeServer = process.env.KIMI_LENS_TEST_EXECUTABLE ? describe.skip : describe;

inCodeServer("in Simplified Chinese (code-server only)", () => {
  let api, bench, page, panel;

  before(async () => {
    api = await startMockApi(refuses(400, "invalid_request_error", "Invalid request: tool_call_id  is not found"));
    bench = await openWorkbench({ language: "zh-cn", settings: { "kimiLens.baseUrl": api.baseUrl } });
    ({ page, panel } = bench);
  });
  after(async () => {
    api.close();
    await bench?.close();
  });

  it("has the server's findings and fixes", async () => {
    await bench.open("broken.kimi.json", 8, 42);
    await bench.editor("broken.kimi.json").locator(".squiggly-error").waitFor();
    assert.match(await bench.quickFixMenu(), CHINESE);
    await page.keyboard.press("Escape");
    await bench.command("Go to Next Problem (Error, Warning, Info)");
    await shows(page.locator(".marker-widget .message"), CHINESE);
  });

  it("has the commands and the panel, which says what language it is in", async () => {
    await bench.command("Kimi Lens: 在模拟器中运行");
    await shows(panel.getByRole("alert"), CHINESE);
    await shows(panel.locator("header"), CHINESE);
    await shows(page.locator(".tab.active").last(), CHINESE);
    assert.equal(await panel.locator("html").getAttribute("lang"), "zh-cn");
    assert.deepEqual(await violationsIn(panel.locator("html")), []);
  });

  it("has the proxy's findings", async () => {
    await bench.command("View: Close All Editors");
    await bench.command("Kimi Lens: 观察我的智能体");
    await bench.pick(api.baseUrl);
    const url = await panel.locator(".base-url .code").innerText();
    await ask(`${url}/chat/completions`, { body: kimi([user(), result("a")]) });
    await shows(panel.locator(".watch-card.error"), /\p{Script=Han} "a" \p{Script=Han}[^]*orphan-tool-result/u);
  });
});
