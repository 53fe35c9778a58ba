/** Drives a real VS Code window, with the packaged extension installed, the way a user would. */
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { resolveCliArgsFromVSCodeExecutablePath } from "@vscode/test-electron";
import { _electron, chromium } from "playwright-core";
import { ROOT, runAloud } from "../../scripts/editors/choose.mjs";
import { startCodeServer } from "../../scripts/editors/code-server.mjs";
import { ensureChromium } from "../../scripts/editors/install.mjs";
import { profileArgs } from "../../scripts/editors/profile.mjs";
import { eventually } from "../support/eventually.ts";

const VSIX = path.join(ROOT, "kimi-lens.vsix");
const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
/** Animations without a GPU, and a second TypeScript server, take processor time from the tests. */
export const FRUGAL_SETTINGS = {
  "workbench.reduceMotion": "on",
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "typescript.tsserver.useSyntaxServer": "never",
};
const RESTRICTED_MODE = { "security.workspace.trust.enabled": true, "security.workspace.trust.startupPrompt": "never" };
const THEME_CLASSES = {
  "Dark Modern": "vs-dark",
  "Light Modern": "vs",
  "Default High Contrast": "hc-black",
  "Default High Contrast Light": "hc-light",
};

export function launchBrowser() {
  return chromium.launch({ executablePath: ensureChromium(), args: OFFLINE });
}

export function shows(locator, pattern) {
  return eventually(async () => assert.match(await locator.innerText(), pattern), 40);
}

/** A scratch folder with a profile and a copy of the examples. */
export function scratchEditorFolders() {
  const profile = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "kimi-lens-")));
  const folder = path.join(profile, "examples");
  fs.cpSync(path.join(ROOT, "examples"), folder, { recursive: true });
  return { profile, folder, remove: () => fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 }) };
}

/** With an `executable` it is desktop VS Code, and otherwise code-server in Chromium. */
export async function openWorkbench({
  executable = process.env.KIMI_LENS_TEST_EXECUTABLE,
  language = undefined,
  settings: own = {},
  restricted = false,
  viewport = { width: 1400, height: 860 },
  scale = 1,
}) {
  const settings = { ...FRUGAL_SETTINGS, ...own, ...(restricted && RESTRICTED_MODE) };
  const { profile, folder, remove } = scratchEditorFolders();
  const closers = [remove];
  let page;
  if (executable) {
    const [cli] = resolveCliArgsFromVSCodeExecutablePath(executable);
    if (!runAloud(cli, [...profileArgs(profile, settings), "--install-extension", VSIX]))
      throw new Error("The package could not be installed.");
    const app = await _electron.launch({
      executablePath: executable,
      args: [
        ...profileArgs(profile, settings),
        "--no-sandbox",
        "--password-store=basic",
        "--use-inmemory-secretstorage",
        folder,
      ],
    });
    closers.unshift(() => app.close());
    page = await app.firstWindow();
  } else {
    const server = await startCodeServer({ profile, settings, vsix: VSIX, password: undefined });
    const browser = await launchBrowser();
    closers.unshift(() => browser.close(), server.stop);
    page = await browser.newPage({ locale: "en-US", viewport, deviceScaleFactor: scale });
    // A language pack sets this, along with the workbench's own texts, which here stay in English.
    if (language) await page.addInitScript(`globalThis._VSCODE_NLS_LANGUAGE = ${JSON.stringify(language)}`);
    await page.goto(server.urlOf(folder));
  }
  await untilReady(page);
  return new Workbench(page, folder, profile, closers);
}

async function untilReady(page) {
  await page.waitForFunction(() => performance.getEntriesByName("code/didLoadExtensions").length > 0, undefined, {
    timeout: 90_000,
  });
}

export class Workbench {
  constructor(
    readonly page,
    readonly folder,
    readonly profile,
    private readonly closers,
  ) {}

  async close() {
    for (const close of this.closers) await close();
  }

  /** The webview in front. */
  get panel() {
    return this.page
      .locator("iframe.webview.ready:visible")
      .last()
      .contentFrame()
      .locator("iframe#active-frame")
      .contentFrame();
  }

  editor(name) {
    return this.page.locator(`.monaco-editor[data-uri$="/${name}"]`);
  }

  write(name, text) {
    fs.writeFileSync(path.join(this.folder, name), text);
  }

  read(name) {
    return fs.readFileSync(path.join(this.folder, name), "utf8");
  }

  async open(name, line = 1, column = 1) {
    await this.quickOpen(`${path.join(this.folder, name)}:${line}:${column}`, name);
    await this.editor(name).and(this.page.locator(".focused")).waitFor();
  }

  command(title) {
    return this.quickOpen(`>${title}`, title);
  }

  async pick(label) {
    await this.page
      .locator(".quick-input-list .monaco-list-row .label-name")
      .getByText(label, { exact: true })
      .first()
      .click();
  }

  async answer(text) {
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  async enterKey(baseUrl, key) {
    await this.command("Kimi Lens: Set API key");
    await this.pick(`Enter a key for ${new URL(baseUrl).host}`);
    await this.page.locator(".quick-input-box input[type=password]").waitFor();
    await this.answer(key);
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
  }

  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await untilReady(this.page);
  }

  /** Opens the quick fix menu by keyboard, and returns the entry that Enter would apply. */
  async quickFixMenu() {
    const focused = this.page.locator(".action-widget .monaco-list-row.action.focused");
    // The editor drops the request if another extension's provider registers meanwhile.
    await eventually(async () => {
      await this.page.keyboard.press("ControlOrMeta+.");
      await focused.waitFor({ timeout: 5000 });
    }, 40);
    return (await focused.locator(".title").innerText()).trim();
  }

  async save(name) {
    await this.page.locator(".tab.active.dirty", { hasText: name }).waitFor();
    await this.page.keyboard.press("ControlOrMeta+s");
    await this.page.locator(".tab.dirty", { hasText: name }).waitFor({ state: "detached" });
  }

  /** code-server only: a running editor there notices machine settings, and not user settings. */
  async theme(name) {
    const file = path.join(this.profile, "data", "Machine", "settings.json");
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, JSON.stringify({ "workbench.colorTheme": name }));
    await this.page.locator(`.monaco-workbench.${THEME_CLASSES[name]}`).waitFor();
  }

  async quickOpen(typed, label) {
    await this.page.locator(".command-center-center").click();
    await this.page.locator(".quick-input-box input").fill(typed);
    await this.page
      .locator(".quick-input-list .monaco-list-row .label-name")
      .getByText(new RegExp(`^${label.replace(/[.()]/g, "\\$&")}(:\\d+)*$`))
      .first()
      .click();
  }
}
