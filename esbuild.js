const fs = require("node:fs");
const path = require("node:path");
const esbuild = require("esbuild");

const GRAMMARS = [
  "tree-sitter",
  "tree-sitter-typescript",
  "tree-sitter-tsx",
  "tree-sitter-javascript",
  "tree-sitter-python",
];
const dist = path.join(__dirname, "dist");
const shared = { absWorkingDir: __dirname, bundle: true, minify: true, logLevel: "warning" };

fs.rmSync(dist, { recursive: true, force: true });

esbuild.buildSync({
  ...shared,
  entryPoints: { extension: "src/extension/main.ts", server: "src/server/main.ts", cli: "src/cli/main.ts" },
  outdir: dist,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  // jsonc-parser's `main` is a UMD build whose requires a bundler cannot follow.
  mainFields: ["module", "main"],
});

esbuild.buildSync({
  ...shared,
  entryPoints: ["src/panel/main.tsx"],
  outdir: path.join(dist, "panel"),
  target: "chrome128",
  loader: { ".ttf": "file" },
});

const wasmFolder = path.dirname(require.resolve("@vscode/tree-sitter-wasm"));
for (const name of GRAMMARS)
  fs.cpSync(path.join(wasmFolder, `${name}.wasm`), path.join(dist, "grammars", `${name}.wasm`));
