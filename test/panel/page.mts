/** Opens the built panel page in a browser, with a stub in place of the extension. For tests and benchmarks. */
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

const ASSETS = path.resolve(import.meta.dirname, "../../dist/panel");
/** Never looked up: every request of the page is answered here. */
const ORIGIN = "http://panel.test";
/** The variables that our styles use, as a real VS Code sets them. `npm run screenshots` renews the file. */
export const THEMES_FILE = path.join(import.meta.dirname, "themes.json");
const THEME_STYLES = JSON.parse(fs.readFileSync(THEMES_FILE, "utf8"));
export const THEMES = Object.keys(THEME_STYLES);
const AXE = fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

const BATCHES_PER_COMMAND = 500;

/** The stub keeps each action in `actions`, and answers it with `accepts`. */
const STUB_HOST = `
  const host = (window.host = { actions: [], accepts: true, longTasks: [] });
  new PerformanceObserver((list) => host.longTasks.push(...list.getEntries().map((task) => task.duration))).observe({ type: "longtask" });
  window.acquireVsCodeApi = () => ({
    getState: () => JSON.parse(sessionStorage.state ?? "null") ?? undefined,
    setState: (state) => (sessionStorage.state = JSON.stringify(state)),
    postMessage({ action, ticket }) {
      if (action.type !== "ready") host.actions.push(JSON.parse(JSON.stringify(action)));
      postMessage({ settled: ticket, accepted: host.accepts });
    },
  });`;

export async function openPage(browser, options = {}) {
  return loadPage(await browser.newPage({ locale: "en-US" }), options);
}

/** Starts afresh in a page that is open, which saves the start of a browser process. */
export async function loadPage(
  page,
  { view = "session", theme = THEMES[0], width = 640, height = 760, translations = {} } = {},
) {
  if (page.url().startsWith(ORIGIN)) await page.evaluate("sessionStorage.clear()");
  await page.unrouteAll();
  await page.setViewportSize({ width, height });
  const errors = [];
  page.removeAllListeners("pageerror").on("pageerror", (error) => errors.push(error));
  const html = `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>Kimi Lens</title>
    <style>html { background: var(--vscode-editor-background) }</style><link rel="stylesheet" href="main.css"></head>
    <body><div id="app" data-view="${view}" data-translations="${encodeURIComponent(JSON.stringify(translations))}"></div>
    <script>${STUB_HOST}</script><script src="main.js"></script></body></html>`;
  await page.route("**", (route) => {
    const name = path.posix.basename(new URL(route.request().url()).pathname);
    return route.fulfill(name === "" ? { contentType: "text/html", body: html } : { path: path.join(ASSETS, name) });
  });
  await page.goto(ORIGIN);

  const panel = {
    page,
    /** Resolves once the messages are drawn. */
    send: (messages) => panel.play([messages]),
    /** One batch a frame, as the extension sends them. Resolves with the time taken and each task over 50 ms. */
    async play(batches) {
      const encoded = batches.map((messages) => JSON.stringify({ messages }));
      await page.evaluate("host.batches = []");
      // The browser closes the connection on a command of over 100 MB.
      for (let from = 0; from < encoded.length; from += BATCHES_PER_COMMAND)
        await page.evaluate(`host.batches.push(...${JSON.stringify(encoded.slice(from, from + BATCHES_PER_COMMAND))})`);
      const timing = await page.evaluate(`(async () => {
        const drawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        await drawn();
        host.longTasks = [];
        const start = performance.now();
        for (const batch of host.batches) {
          dispatchEvent(new MessageEvent("message", { data: JSON.parse(batch) }));
          await drawn();
        }
        const milliseconds = performance.now() - start;
        await drawn();
        return { milliseconds, longTasks: host.longTasks };
      })()`);
      if (errors.length > 0) throw errors[0];
      return timing;
    },
    /** What the page has asked for since the last call. */
    actions: () => page.evaluate("host.actions.splice(0)"),
    /** With false, the stub acts as if the user had cancelled a prompt. */
    accept: (accepts) => page.evaluate(`host.accepts = ${accepts}`),
    setTheme: (name) =>
      page.evaluate(({ bodyClass, variables }) => {
        document.body.className = bodyClass;
        document.documentElement.style.cssText = Object.entries(variables)
          .map((pair) => pair.join(":"))
          .join(";");
      }, THEME_STYLES[name]),
    violations: (options) => violationsIn(page.locator("html"), options),
  };
  await panel.setTheme(theme);
  return panel;
}

/** All that axe-core finds in a document, one line each. */
export async function violationsIn(html, options = {}) {
  const { violations } = await html.evaluate(
    (root, [source, options]) => {
      if (!window.axe) (0, eval)(source);
      return window.axe.run(root.ownerDocument, { resultTypes: ["violations"], preload: false, ...options });
    },
    [AXE, options],
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`),
  );
}
