/** Bundles what runs in Node: the extension, the language server, the command and the proxy's recorder. */
const fs = require("node:fs");
const path = require("node:path");
const esbuild = require("esbuild");

const SOURCES = path.join(__dirname, "..", "src");
const CHECK = "cli-check";

/** Returns the results of its builds. */
exports.buildPrograms = async (options) => {
  const onDemand = {};
  const build = (entryPoints, { plugins = [], ...more } = {}) =>
    esbuild.build({
      ...options,
      entryPoints,
      external: ["vscode"],
      format: "esm",
      write: false,
      // V8 checks a literal with `\p{…}` while it loads the file, which is slow. This makes it wait until it is used.
      supported: { "regexp-unicode-property-escapes": false },
      plugins: [sharedTranslations, ...plugins],
      ...more,
    });

  // Each file costs time, so what must start quickly is one file, with a copy of all that it needs at once.
  const starters = await build(
    { extension: "src/extension/main.ts", cli: "src/cli/main.ts" },
    { plugins: [leaveOutDynamicImports(onDemand)] },
  );
  const { [CHECK]: checkSource, ...pieces } = onDemand;
  const check = await build({ [CHECK]: checkSource });
  // In the rest, each `await import()` becomes a file, and the programs share those files.
  const rest = await build(
    { ...pieces, server: "src/server/main.ts", recorder: "src/proxy/worker.ts" },
    { splitting: true },
  );
  for (const { path: file, text } of [starters, check, rest].flatMap(({ outputFiles }) => outputFiles))
    fs.writeFileSync(file, toCommonJs(text), { mode: text.startsWith("#!") ? 0o755 : 0o644 });

  // The browser's build loads no module of Node's.
  const l10n = await esbuild.build({ ...options, entryPoints: { l10n: "@vscode/l10n/dist/browser.js" } });
  return [starters, check, rest, l10n];
};

/** It holds the configured translations, so there must be only one copy. */
const sharedTranslations = {
  name: "shared-translations",
  setup: ({ onResolve }) => onResolve({ filter: /^@vscode\/l10n$/ }, () => ({ path: "./l10n.js", external: true })),
};

/** Points each `import()` at a file of its own, and notes it in `entryPoints` for a later build. */
function leaveOutDynamicImports(entryPoints) {
  const resolve = ({ kind, resolveDir, path: specifier }) => {
    if (kind !== "dynamic-import") return undefined;
    const source = path.join(resolveDir, specifier);
    const name = path.relative(SOURCES, source).replaceAll(path.sep, "-");
    entryPoints[name] = source;
    return { path: `./${name}.js`, external: true };
  };
  return { name: "leave-out-dynamic-imports", setup: ({ onResolve }) => onResolve({ filter: /^\./ }, resolve) };
}

/** esbuild splits only ES modules, and VS Code 1.95 loads only CommonJS. */
function toCommonJs(text) {
  const { code } = esbuild.transformSync(text, { format: "cjs", platform: "node" });
  const lighter = code
    .replace(/\bimport\(("\.\/[\w-]+\.js")\)/g, "Promise.resolve().then(() => require($1))")
    // It would start Node's loader of ES modules. tree-sitter does it where `require` is its own variable.
    .replace('import("module")', 'process.getBuiltinModule("module")')
    // The helper defines a getter for each of the module's hundreds of members, once for every file that imports it.
    .replace(/__toESM\((require\("(?:vscode|node:[\w/]+)"\))\)/g, "withDefault($1)");
  const helper = "\nfunction withDefault(exports) { return { __proto__: exports, default: exports }; }";
  return esbuild.transformSync(lighter + helper, { format: "cjs", platform: "node", minify: true }).code;
}
