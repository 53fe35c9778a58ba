/** Collects every translatable string into l10n/bundle.l10n.json. With --check, fails if that file is out of date. */
import fs from "node:fs";
import path from "node:path";
import ts from "typescript";

const root = path.resolve(import.meta.dirname, "..");
const bundle = path.join(root, "l10n", "bundle.l10n.json");
const sources = fs.readdirSync(path.join(root, "src"), { recursive: true }).filter((name) => /\.tsx?$/.test(name));
const strings = new Set();

// @vscode/l10n-dev finds only calls written as l10n.t(…), and we import t itself.
function collect(node, name) {
  if (ts.isCallExpression(node) && ts.isIdentifier(node.expression) && node.expression.text === "t") {
    if (!ts.isStringLiteral(node.arguments[0])) throw new Error(`${name} passes t() a text that cannot be collected.`);
    strings.add(node.arguments[0].text);
  }
  ts.forEachChild(node, (child) => collect(child, name));
}

for (const name of sources) {
  collect(
    ts.createSourceFile(name, fs.readFileSync(path.join(root, "src", name), "utf8"), ts.ScriptTarget.Latest),
    name,
  );
}
const text = `${JSON.stringify(Object.fromEntries([...strings].sort().map((string) => [string, string])), null, 2)}\n`;

if (!process.argv.includes("--check")) {
  fs.writeFileSync(bundle, text);
} else if (fs.readFileSync(bundle, "utf8") !== text) {
  console.error("l10n/bundle.l10n.json is out of date. Run: npm run l10n");
  process.exitCode = 1;
}
