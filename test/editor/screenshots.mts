/**
 * Takes the README's screenshots into media/, and more of them, in every theme, into out/screenshots/ to look at.
 * It also records the themes' colours for the tests of the page. It needs `pngquant` on the path.
 */
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "../../scripts/editors/choose.mjs";
import { THEMES, THEMES_FILE } from "../panel/page.mjs";
import { openWorkbench } from "./workbench.mjs";

const IN_README = ["squiggle", "quick-fix", "stopped"];
const STYLES = fs.readFileSync(path.join(ROOT, "dist", "panel", "main.css"), "utf8");
const USED_VARIABLES = [...new Set(["--vscode-editor-background", ...STYLES.match(/--vscode-[\w-]+/g)])].sort();

const settings = {
  "workbench.colorTheme": "Dark Modern",
  "workbench.activityBar.location": "hidden",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "editor.fontSize": 13,
  "breadcrumbs.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.matchBrackets": "never",
  "workbench.hover.delay": 60_000,
  "editor.wordWrap": "on",
  // Nothing listens here, and nothing is sent: every run below is simulated.
  "kimiLens.baseUrl": "http://127.0.0.1:9/v1",
};
const bench = await openWorkbench({ settings, viewport: { width: 1200, height: 780 }, scale: 1.5 });
const { page, panel } = bench;

async function shoot(name, clip?) {
  const file = path.join(ROOT, IN_README.includes(name) ? "media" : "out/screenshots", `${name}.png`);
  await page.screenshot({ path: file, animations: "disabled", clip });
  // They ship in the package, and a palette makes them a third of the size.
  if (IN_README.includes(name))
    execFileSync("pngquant", ["--nofs", "--strip", "--force", "--output", file, "128", file]);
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
  await bench.editor("broken.kimi.json").locator(".squiggly-error").waitFor();
  await bench.command("Show or Focus Hover");
  await page.locator(".monaco-hover a.code-link").waitFor();
  await page.locator(".monaco-hover").getByText("Quick Fix...").waitFor();
  await shoot("squiggle", { x: 0, y: 35, width: 1200, height: 225 });
  await page.keyboard.press("Escape");

  await bench.open("broken-agent.ts", 11, 48);
  await bench.editor("broken-agent.ts").locator(".squiggly-error").first().waitFor();
  await bench.quickFixMenu();
  const menu = await page.locator(".action-widget").first().boundingBox();
  await shoot("quick-fix", { x: 0, y: 35, width: 1200, height: menu.y + menu.height - 27 });
  await page.keyboard.press("Enter");
  await bench.save("broken-agent.ts");
  await shoot("fixed");

  await bench.open("parallel.sse");
  await bench.command("Kimi Lens: Inspect stream capture");
  await panel.locator(".forensics").first().waitFor();
  await shoot("capture");

  await simulate("parallel.kimi.json");
  await panel.locator(".question").waitFor();
  await shoot("asking");

  await simulate("loop.kimi.json");
  await panel.getByRole("alert").waitFor();
  await shoot("stopped");
  await bench.command("Kimi Lens: Open a past session");
  await page.locator(".quick-input-list .monaco-list-row", { hasText: "loop.kimi.json" }).waitFor();
  await shoot("past-sessions");
  await page.keyboard.press("Escape");

  const themes = {};
  for (const theme of THEMES) {
    await bench.theme(theme);
    await panel.locator(`body[data-vscode-theme-id="${theme}"]`).waitFor();
    await shoot(theme.toLowerCase().replaceAll(" ", "-"));
    themes[theme] = await panel.locator("html").evaluate(
      ({ style }, names) => ({
        bodyClass: document.body.className,
        variables: Object.fromEntries(
          names.map((name) => [name, style.getPropertyValue(name)]).filter(([, value]) => value),
        ),
      }),
      USED_VARIABLES,
    );
  }
  fs.writeFileSync(THEMES_FILE, `${JSON.stringify(themes, null, 2)}\n`);
  await bench.theme("Light Modern");
  await page.setViewportSize({ width: 600, height: 760 });
  await page.waitForTimeout(1000);
  await shoot("narrow");
} finally {
  await bench.close();
}
