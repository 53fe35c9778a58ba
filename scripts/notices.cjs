const fs = require("node:fs");
const path = require("node:path");

const OPENING = `Kimi Lens includes the following software.

The files in dist/grammars come from @vscode/tree-sitter-wasm. They are builds of tree-sitter and of its JavaScript,
TypeScript and Python grammars, which are copyright Max Brunsfeld and contributors, under the MIT licence given below.`;

/** The licence of each package that one of the bundled files belongs to. Throws if a package has none. */
exports.noticesFor = (files) => {
  const folders = files.flatMap((file) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? []);
  const notices = [...new Set(folders)].map((folder) => {
    const { name, version, license, author } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
    const licences = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice|third-?party)/i.test(file));
    const texts = licences.map((file) => fs.readFileSync(path.join(folder, file), "utf8").trim());
    if (!license) throw new Error(`${name} names no licence.`);
    return [`${name} ${version} (${[license, author?.name ?? author].filter(Boolean).join(", ")})`, ...texts].join(
      "\n\n",
    );
  });
  return `${[OPENING, ...notices.sort()].join(`\n\n${"-".repeat(78)}\n\n`)}\n`;
};
