const fs = require("node:fs");
const path = require("node:path");
const esbuild = require("esbuild");
const { noticesFor } = require("./scripts/notices.cjs");

const GRAMMARS = [
  "tree-sitter",
  "tree-sitter-typescript",
  "tree-sitter-tsx",
  "tree-sitter-javascript",
  "tree-sitter-python",
];
const dist = path.join(__dirname, "dist");
const shared = { absWorkingDir: __dirname, bundle: true, minify: true, metafile: true, logLevel: "warning" };
// jsonc-parser's `main` is a UMD build whose requires a bundler cannot follow.
const forNode = { ...shared, outdir: dist, platform: "node", target: "node20", mainFields: ["module", "main"] };

fs.rmSync(dist, { recursive: true, force: true });
fs.mkdirSync(dist);

// Each `await import()` becomes a file that is loaded only when it is needed, and the programs share those files.
// esbuild splits only ES modules, and VS Code 1.95 loads only CommonJS, so the pieces are converted afterwards.
const programs = esbuild.buildSync({
  ...forNode,
  entryPoints: {
    extension: "src/extension/main.ts",
    server: "src/server/main.ts",
    cli: "src/cli/main.ts",
    recorder: "src/proxy/worker.ts",
  },
  external: ["vscode"],
  format: "esm",
  splitting: true,
  write: false,
});
for (const { path: file, text } of programs.outputFiles) {
  const { code } = esbuild.transformSync(text, { format: "cjs", platform: "node", minify: true });
  // Only our own pieces. tree-sitter imports "module" in a scope where `require` is its own variable.
  const loadable = code.replace(/\bimport\(("\.\/[\w-]+\.js")\)/g, "Promise.resolve().then(()=>require($1))");
  fs.writeFileSync(file, loadable, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
}

// Not minified, since it shows in its users' stack traces.
const library = esbuild.buildSync({ ...forNode, entryPoints: ["src/index.ts"], minify: false });

const panel = esbuild.buildSync({
  ...shared,
  entryPoints: ["src/panel/main.tsx"],
  outdir: path.join(dist, "panel"),
  target: "chrome128",
  loader: { ".ttf": "file" },
});

const wasmFolder = path.dirname(require.resolve("@vscode/tree-sitter-wasm"));
for (const name of GRAMMARS)
  fs.cpSync(path.join(wasmFolder, `${name}.wasm`), path.join(dist, "grammars", `${name}.wasm`));

const bundled = [programs, library, panel].flatMap(({ metafile }) => Object.keys(metafile.inputs));
fs.writeFileSync(
  path.join(dist, "third-party-notices.txt"),
  noticesFor(bundled.map((file) => path.join(__dirname, file))),
);
