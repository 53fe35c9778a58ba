/** Takes the README's screenshots into media/, and more of them, in every theme, into out/screenshots/ to look at. */
import path from "node:path";
import { ROOT } from "../../scripts/editors/choose.mjs";
import { eventually } from "../support/eventually.ts";
import { openWorkbench } from "./workbench.mjs";

const IN_README = ["squiggle", "quick-fix", "stopped"];

const settings = {
  "workbench.colorTheme": "Dark Modern",
  "workbench.activityBar.location": "hidden",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "editor.fontSize": 13,
  "breadcrumbs.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.matchBrackets": "never",
  "editor.wordWrap": "on",
  // Nothing listens here, and nothing is sent: every run below is simulated.
  "kimiLens.baseUrl": "http://127.0.0.1:9/v1",
};
const bench = await openWorkbench({ settings, viewport: { width: 1200, height: 760 }, scale: 1.5 });
const { page, panel } = bench;

function shoot(name, clip?) {
  const folder = IN_README.includes(name) ? "media" : "out/screenshots";
  return page.screenshot({ path: path.join(ROOT, folder, `${name}.png`), animations: "disabled", clip });
}

async function simulate(file) {
  await bench.command("View: Close All Editors");
  await bench.open(file);
  await bench.editor(file).locator(".codelens-decoration a", { hasText: "Simulate" }).click();
}

try {
  await bench.command("View: Toggle Primary Side Bar Visibility");
  await bench.open("broken.kimi.json", 8, 42);
  await page.locator(".codelens-decoration a").first().waitFor();
  await bench.command("Show or Focus Hover");
  await page.locator(".monaco-hover a.code-link").waitFor();
  await shoot("squiggle", { x: 0, y: 35, width: 1200, height: 225 });
  await page.keyboard.press("Escape");

  await bench.open("broken-agent.ts", 11, 48);
  await bench.editor("broken-agent.ts").locator(".squiggly-error").first().waitFor();
  await bench.quickFixMenu();
  await shoot("quick-fix", { x: 0, y: 35, width: 1200, height: 314 });
  await page.keyboard.press("Enter");
  await bench.save("broken-agent.ts");
  await shoot("fixed");

  await bench.open("parallel.sse");
  await page.locator(".mtk1 ~ [class^=mtk]:not(.mtk1)").first().waitFor();
  await shoot("capture");

  await simulate("broken.kimi.json");
  await panel.getByRole("alert").waitFor();
  await shoot("held");

  // The calls stream for only a moment, which can be missed.
  await eventually(async () => {
    await simulate("parallel.kimi.json");
    await panel.locator(".streaming .call").first().waitFor({ timeout: 5000 });
  }, 90);
  await shoot("streaming");
  await panel.locator(".question").waitFor();
  await shoot("asking");

  await simulate("loop.kimi.json");
  await panel.locator(".reminder").waitFor();
  await shoot("reminded");
  await panel.getByRole("alert").waitFor();
  await shoot("stopped");
  for (const theme of ["Light Modern", "Default High Contrast", "Default High Contrast Light"]) {
    await bench.theme(theme);
    await panel.locator(`body[data-vscode-theme-id="${theme}"]`).waitFor();
    await shoot(theme.toLowerCase().replaceAll(" ", "-"));
  }
  await bench.theme("Light Modern");
  await page.setViewportSize({ width: 600, height: 760 });
  await page.waitForTimeout(1000);
  await shoot("narrow");
} finally {
  await bench.close();
}
