/**
 * The editor suite, in a real VS Code: first host/*.test.ts inside the extension host, then *window.test.mts from outside,
 * with the packaged extension. KIMI_LENS_TEST_GREP picks tests by title, and no editor is started for a part without any.
 */
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { runTests } from "@vscode/test-electron";
import esbuild from "esbuild";
import Mocha from "mocha";
import { ROOT, chooseEditor, reportingSetupErrors } from "../../scripts/editors/choose.mjs";
import { startCodeServer } from "../../scripts/editors/code-server.mjs";
import { profileArgs } from "../../scripts/editors/profile.mjs";
import { FRUGAL_SETTINGS, launchBrowser, scratchEditorFolders } from "./workbench.mjs";

const HOST_SUITE = path.join(ROOT, "out", "host-suite.js");
const HOST_SUITE_MINUTES = 5;
/** The workbench's own start-up messages come through the same channel as the suite's. */
const CHATTER =
  /connection token|Creating a socket|builtin extensions|grace time|Service Worker|workbench contribution/;

/** Stands in for `vscode` while the host tests are only listed: whatever they take from it is this again. */
const ANYTHING = `const anything = new Proxy(() => {}, { get: () => anything, apply: () => anything, getPrototypeOf: () => anything });
module.exports = anything;`;

function testFiles(folder, ending) {
  const from = path.join(import.meta.dirname, folder);
  return fs
    .readdirSync(from)
    .filter((name) => name.endsWith(ending))
    .map((name) => path.join(from, name));
}

function bundleHostSuite(outfile, plugins = []) {
  const imports = testFiles("host", ".test.ts").map((file) => `await import(${JSON.stringify(file)});`);
  return esbuild.build({
    stdin: {
      contents: `import { hostSuite } from "./host/index"; export const { run, count } = hostSuite(async () => { ${imports.join("")} });`,
      resolveDir: import.meta.dirname,
    },
    outfile,
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    external: ["vscode", "mocha"],
    plugins,
  });
}

async function countHostTests() {
  const outfile = path.join(ROOT, "out", "host-titles.js");
  const withoutEditor = (build) => {
    build.onResolve({ filter: /^vscode$/ }, () => ({ path: "vscode", namespace: "stand-in" }));
    build.onLoad({ filter: /^vscode$/, namespace: "stand-in" }, () => ({ contents: ANYTHING }));
  };
  await bundleHostSuite(outfile, [{ name: "without-editor", setup: withoutEditor }]);
  return createRequire(import.meta.url)(outfile).count();
}

async function inCodeServer({ profile, folder }) {
  const server = await startCodeServer({ profile, settings: FRUGAL_SETTINGS, vsix: undefined, password: undefined });
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ locale: "en-US" });
    const remote = (file) => `vscode-remote://${server.host}${file}`;
    await page.exposeFunction("codeAutomationLog", (_level, args) => CHATTER.test(args[0]) || console.log(...args));
    await page.exposeFunction("codeAutomationExit", () => page.evaluate("window.suiteEnded = true"));
    await page.goto(
      server.urlOf(folder, [
        ["extensionDevelopmentPath", remote(ROOT)],
        ["extensionTestsPath", remote(HOST_SUITE)],
      ]),
    );
    await page.waitForFunction("window.suiteEnded", undefined, { timeout: HOST_SUITE_MINUTES * 60_000 });
  } finally {
    await browser.close();
    await server.stop();
  }
}

async function runHostSuite(executable) {
  if (process.env.KIMI_LENS_TEST_GREP && (await countHostTests()) === 0) return { passes: 0, failures: 0 };
  await bundleHostSuite(HOST_SUITE);
  const scratch = scratchEditorFolders();
  // An extension host that dies mid-suite is reported as a success, so only counts that the suite wrote itself are believed.
  const counts = (process.env.KIMI_LENS_TEST_COUNTS = path.join(scratch.profile, "counts.json"));
  try {
    const launchArgs = [scratch.folder, ...profileArgs(scratch.profile, FRUGAL_SETTINGS)];
    await (executable
      ? runTests({
          vscodeExecutablePath: executable,
          extensionDevelopmentPath: ROOT,
          extensionTestsPath: HOST_SUITE,
          launchArgs,
        })
      : inCodeServer(scratch));
    return JSON.parse(fs.readFileSync(counts, "utf8"));
  } finally {
    scratch.remove();
  }
}

async function runWindowSuite(executable) {
  if (executable) process.env.KIMI_LENS_TEST_EXECUTABLE = executable;
  const mocha = new Mocha({ timeout: 120_000, slow: 2000, grep: process.env.KIMI_LENS_TEST_GREP });
  for (const file of testFiles(".", "window.test.mts")) mocha.addFile(file);
  await mocha.loadFilesAsync();
  return new Promise((resolve) => {
    const runner = mocha.run(() => resolve(runner.stats));
    // The summary comes minutes later, or never if the run is cut short.
    runner.on("fail", (_test, error) => console.log(error.message));
  });
}

await reportingSetupErrors(async () => {
  const { executable } = await chooseEditor(["download", "code-server"]);
  const suites = [await runHostSuite(executable), await runWindowSuite(executable)];
  const total = (key) => suites.reduce((sum, stats) => sum + stats[key], 0);
  console.log(`${total("passes")} passed, ${total("failures")} failed`);
  const ran = process.env.KIMI_LENS_TEST_GREP ? total("passes") > 0 : suites.every(({ passes }) => passes > 0);
  process.exit(total("failures") === 0 && ran ? 0 : 1);
});
