/** The panel's page alone, in a browser, with a stub in place of the extension. */
import assert from "node:assert/strict";
import { THEMES, loadPage } from "../panel/page.mjs";
import { CAPTURES, LAUNCH, SESSIONS, asked, ended, polled, replied, started, timed } from "../panel/scenes.mjs";
import { eventually } from "../support/eventually.ts";
import { launchBrowser } from "./workbench.mjs";

/** Those of axe-core's default rules that look at colour. */
const COLOUR_RULES = { runOnly: ["color-contrast", "link-in-text-block"] };

describe("the panel's page", () => {
  let browser, panel, page;
  const text = (selector) => page.locator(selector).innerText();
  const button = (name) => page.getByRole("button", { name, exact: typeof name === "string" });
  const focused = () => page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent");
  const hasFocus = (label) => eventually(async () => assert.equal(await focused(), label));
  async function show(messages, options = {}) {
    panel = await loadPage(page, options);
    await panel.send(timed(messages));
  }

  before(async () => {
    browser = await launchBrowser();
    page = await browser.newPage({ locale: "en-US" });
  });
  after(() => browser?.close());

  describe("gives axe-core nothing to find, and fits 300 px", () => {
    const scenes = [
      ...Object.entries(SESSIONS).map((scene) => [...scene, "session"]),
      ...Object.entries(CAPTURES).map((scene) => [...scene, "capture"]),
    ];
    for (const [name, messages, view] of scenes) {
      it(`${view}: ${name}`, async () => {
        await show([messages()], { view, width: 300, height: 2400 });
        await page.evaluate(
          `document.querySelectorAll('[aria-expanded="false"], details:not([open]) summary').forEach((each) => each.click())`,
        );
        assert.deepEqual(await panel.violations(), []);
        // A theme changes nothing but colours.
        for (const theme of THEMES.slice(1)) {
          await panel.setTheme(theme);
          assert.deepEqual(await panel.violations(COLOUR_RULES), [], theme);
        }
        const overflowing = `[...document.querySelectorAll("html, main, .ending")].filter((each) => each.scrollWidth > each.clientWidth).length`;
        assert.equal(await page.evaluate(overflowing), 0);
      });
    }
  });

  it("would fail that check with text too faint to read", async () => {
    await show(SESSIONS.stopped());
    await page.addStyleTag({ content: ".muted { color: #333 }" });
    assert.match((await panel.violations(COLOUR_RULES))[0], /^color-contrast/);
  });

  it("says the guard's state and each budget in words", async () => {
    await show(SESSIONS.stopped());
    assert.equal(await text(".guard [role=status]"), "Same call ×9, stopped");
    await show(SESSIONS.budget());
    const spoken = (name) => page.getByRole("meter", { name }).getAttribute("aria-valuetext");
    assert.deepEqual(
      [await spoken("Rounds"), await spoken("Tokens")],
      ["1 of 1, used up", "1,100 of 1,200, nearly used up"],
    );
    assert.match(await spoken("Context"), /^1,100 of [\d,]+$/);
  });

  it("keeps typed text until the extension has taken it, and over a reload", async () => {
    await show(SESSIONS.progress());
    const field = page.getByRole("textbox");
    await panel.accept(false);
    await field.fill("And the pears?");
    await field.press("Enter");
    assert.deepEqual(await panel.actions(), [{ type: "say", content: "And the pears?" }]);
    await page.locator("textarea:not([readonly])").waitFor();
    assert.equal(await field.inputValue(), "And the pears?");
    await page.reload();
    await panel.send(timed(SESSIONS.progress()));
    assert.equal(await field.inputValue(), "And the pears?");
    await field.press("Enter");
    await eventually(async () => assert.equal(await field.inputValue(), ""));
  });

  it("shows what changed in a polled result", async () => {
    await show(SESSIONS.progress());
    assert.deepEqual(
      [await page.locator("del").allInnerTexts(), await page.locator("ins").allInnerTexts()],
      [
        ["packing", "1"],
        ["shipped", "2"],
      ],
    );
  });

  it("shows a retry as a retry, with a countdown", async () => {
    await show(SESSIONS.retrying());
    assert.deepEqual(await page.locator(".badge").allInnerTexts(), ["retry 1"]);
    assert.equal(await text(".guard [role=status]"), "No repeats");
    const seconds = async () => Number(/Retrying in (\d+) s/.exec(await page.getByRole("timer").innerText())[1]);
    const first = await seconds();
    await eventually(async () => assert.ok((await seconds()) < first));
  });

  it("warns beside Stop of a stream that repeats itself", async () => {
    await show(SESSIONS["self-repeat"]());
    assert.match(await text("footer"), /The reasoning repeats itself: "Let me check the order again\."\s+Stop/);
  });

  it("shows the prefill, added tools, MCP tools and the json_schema verdict", async () => {
    await show(SESSIONS.features());
    assert.deepEqual([await text(".content"), await text(".prefix")], ['{"time": 6}', '{"time": ']);
    assert.match(
      await text("main"),
      /adds tools from here on\)\s+get_tide[^]*2 of 3 tools[^]*files\.write is offered as files_write[^]*tree is disabled[^]*does not fit the json_schema: At #\/time/,
    );
  });

  it("approves only what it shows, and spells out what could hide", async () => {
    const launch = { ...LAUNCH, command: ["sh", "-c", "ls\nrm x", "a\u202eb", ""] };
    await show([
      SESSIONS.consent(),
      ended("questions", { questions: [{ call: 0, needs: "consent", why: "Allow?", launch }] }),
    ]);
    assert.deepEqual(await page.locator(".consent dd").allInnerTexts(), [
      'sh -c "ls\\nrm x" "a\\u{202e}b" ""',
      "/home/me/shop",
      "SHOP=test",
    ]);
    await hasFocus("Allow?");
    for (const key of ["Enter", "Tab", "Enter"]) await page.keyboard.press(key);
    assert.deepEqual(await panel.actions(), [{ type: "approve", launches: [launch], remember: false }]);

    const offered = () => page.locator(".consent button").allInnerTexts();
    await show(SESSIONS.untrusted());
    assert.deepEqual(await offered(), ["Manage workspace trust", "Do not run"]);
    await show(SESSIONS["server-consent"]());
    assert.deepEqual(await offered(), ["Allow for this session"]);
  });

  it("edits a result after a stop by keyboard, and gives the focus back on Escape", async () => {
    await show(SESSIONS.stopped());
    await hasFocus("Or tell the model what to do");
    for (const key of ["Shift+Tab", "Enter"]) await page.keyboard.press(key);
    await hasFocus("Result of get_status");
    await page.keyboard.press("Escape");
    await hasFocus("Edit a result");
    await page.keyboard.press("Enter");
    await hasFocus("Result of get_status");
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type("shipped\n");
    assert.deepEqual(await panel.actions(), [
      { type: "edit", entry: 1, edit: { kind: "result", call: 0, content: "shipped" } },
    ]);
  });

  it("lists the fragments of a call as they arrived", async () => {
    await show(SESSIONS.running());
    await button("Inspect the fragments of place_order").click();
    assert.deepEqual(
      (await page.locator("tbody tr").allInnerTexts()).map((row) => row.trim()),
      ["1\t0\tid: place_order:0 name: place_order", '2\t0\t{"item', '3\t0\t":"apples","crates":2}'],
    );
    assert.match(await text(".forensics"), /whole JSON[^]*Valid JSON[^]*e-41[^]*9c1f0e5b/);
  });

  it("opens a long session at its end, and draws further back on request", async () => {
    await show([started(), Array.from({ length: 300 }, (_, page) => polled(`page ${page}`)), ended("aborted")]);
    const headings = page.locator(".round h2");
    assert.deepEqual([await headings.count(), await headings.last().innerText()], [40, "Round 300"]);
    await button("Show all (260 more)").click();
    await eventually(async () => assert.equal(await headings.count(), 300));
  });

  it("follows a growing reply, unless the user has scrolled up", async () => {
    const lines = (count) =>
      timed({ type: "deltas", deltas: [{ content: "One more line of the reply.\n".repeat(count) }] });
    const distanceToEnd = () =>
      page.locator("main").evaluate((main) => main.scrollHeight - main.scrollTop - main.clientHeight);
    await show([started(), asked]);
    await panel.play([lines(500), lines(500), lines(3)]);
    await eventually(async () => assert.ok((await distanceToEnd()) < 2));
    await page.locator("main").evaluate((main) => main.scrollBy(0, -300));
    await panel.play([lines(3), lines(3)]);
    assert.ok((await distanceToEnd()) > 300);
  });

  it("says so when a journal holds what cannot be drawn", async () => {
    await show([started(), polled("queued"), { type: "user", content: null }]);
    await eventually(async () => assert.match(await text("main"), /cannot be shown\s+Its journal may be damaged/));
  });

  it("keeps the guard, the ways to go on and the input within a small panel", async () => {
    await show(SESSIONS.stopped(), { width: 300, height: 420 });
    await button("Edit a result").focus();
    for (const part of [page.locator(".guard"), button("Edit a result"), button("Send")]) {
      const { y, height } = await part.boundingBox();
      assert.ok(y >= 0 && y + height <= 420);
    }
  });

  it("speaks the editor's language", async () => {
    await show([started(), replied({ content: "好" }), ended("completed")], {
      translations: { "Round {0}": "第 {0} 轮", Completed: "已完成" },
    });
    assert.deepEqual([await text(".round h2"), await text("footer [role=status]")], ["第 1 轮", "已完成"]);
  });
});
