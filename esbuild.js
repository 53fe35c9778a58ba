const fs = require("node:fs");
const path = require("node:path");
const esbuild = require("esbuild");
const { noticesFor } = require("./scripts/notices.cjs");
const { buildPrograms } = require("./scripts/programs.cjs");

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

async function build() {
  fs.rmSync(dist, { recursive: true, force: true });
  fs.mkdirSync(dist);

  const programs = await buildPrograms(forNode);

  // Not minified, since it shows in its users' stack traces.
  const library = await esbuild.build({ ...forNode, entryPoints: ["src/index.ts"], minify: false });

  const panel = await esbuild.build({
    ...shared,
    entryPoints: ["src/panel/main.tsx"],
    outdir: path.join(dist, "panel"),
    target: "chrome128",
    loader: { ".ttf": "file" },
  });

  const wasmFolder = path.dirname(require.resolve("@vscode/tree-sitter-wasm"));
  for (const name of GRAMMARS)
    fs.cpSync(path.join(wasmFolder, `${name}.wasm`), path.join(dist, "grammars", `${name}.wasm`));

  const bundled = [...programs, library, panel].flatMap(({ metafile }) => Object.keys(metafile.inputs));
  fs.writeFileSync(
    path.join(dist, "third-party-notices.txt"),
    noticesFor(bundled.map((file) => path.join(__dirname, file))),
  );
}

build();
