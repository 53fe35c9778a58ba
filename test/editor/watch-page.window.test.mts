/** The page of a watch alone, in a browser, fed by the real recorder. */
import assert from "node:assert/strict";
import { THEMES, openPage } from "../panel/page.mjs";
import { busyWatch } from "../proxy/scenes.ts";
import { recording } from "../proxy/support.ts";
import { eventually } from "../support/eventually.ts";
import { launchBrowser } from "./workbench.mjs";

describe("the page of a watch", () => {
  let browser, panel, page;
  async function show(record, setup = {}, options = {}) {
    await page?.close();
    ({ page } = panel = await openPage(browser, { view: "watch", ...options }));
    await panel.send([
      { type: "setup", setup },
      { type: "state", watch: record.recorder.watch },
    ]);
  }
  async function isAccessible() {
    await page.evaluate(`document.querySelectorAll("details:not([open]) summary").forEach((each) => each.click())`);
    for (const theme of THEMES) {
      await panel.setTheme(theme);
      assert.deepEqual(
        await panel.violations(theme === THEMES[0] ? undefined : { runOnly: ["color-contrast"] }),
        [],
        theme,
      );
    }
    const overflowing = `[...document.querySelectorAll("html, main, footer")].filter((each) => each.scrollWidth > each.clientWidth).length`;
    assert.equal(await page.evaluate(overflowing), 0);
  }

  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  it("gives axe-core nothing to find in any theme, and fits 300 px", async () => {
    const narrow = { width: 300, height: 2400 };
    await show(recording(), { variable: "OPENAI_BASE_URL", edit: { place: "agent.py:4", made: false } }, narrow);
    await isAccessible();
    await show(await busyWatch(), {}, narrow);
    for (const option of await page.getByRole("option").all()) {
      await option.click();
      await isAccessible();
    }
  });

  it("follows the newest conversation until one is picked, by keyboard too", async () => {
    const record = await busyWatch();
    await show(record);
    const shown = (pattern) =>
      eventually(async () => assert.match(await page.getByRole("option", { selected: true }).innerText(), pattern));
    await shown(/^\s*5\b/);
    await page.getByRole("listbox").press("Home");
    await shown(/^\s*1\b/);
    const sentAlready = record.events.length;
    await record.send({ model: "kimi-k3", messages: [{ role: "user", content: "<img src=x> is text" }] });
    await panel.send(record.events.slice(sentAlready));
    await shown(/^\s*1\b/);
    assert.match(await page.getByRole("option").last().innerText(), /<img src=x> is text/);
  });

  it("hands over the whole body of any request", async () => {
    await show(await busyWatch());
    await page.getByRole("option").first().click();
    await page.getByRole("button", { name: "Request #2", exact: true }).click();
    const [{ type, json }] = await panel.actions();
    assert.deepEqual([type, JSON.parse(json).messages.map(({ role }) => role)], ["open-body", ["user", "tool"]]);
  });
});
