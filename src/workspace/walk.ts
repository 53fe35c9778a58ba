import fs from "node:fs";
import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { languageOfFile } from "../source/languages";

interface IgnoreFile {
  patterns: Ignore;
  /** From its folder to the one that is being read, with a slash after each name. */
  prefix: string;
}

const NEVER_ENTERED = new Set([
  ".git",
  ".hg",
  ".svn",
  "node_modules",
  "bower_components",
  ".yarn",
  ".pnpm-store",
  ".next",
  ".nuxt",
  ".svelte-kit",
  ".vscode-test",
  "site-packages",
  "__pycache__",
  "__pypackages__",
  ".ipynb_checkpoints",
  ".tox",
  ".nox",
  ".mypy_cache",
]);
/** A folder that holds one of these is a virtual environment, a conda environment or a cache, whatever its name. */
const MARKS_OF_TOOLS = new Set(["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"]);

/** The files below a folder that we can read, less those that git ignores or a tool has installed. Links are not followed. */
export function filesIn(folder: string, onUnreadable: (folder: string, error: unknown) => void): string[] {
  const files: string[] = [];
  function walk(current: string, inherited: IgnoreFile[]): void {
    let entries: fs.Dirent[];
    let rules = inherited;
    try {
      entries = fs.readdirSync(current, { withFileTypes: true });
      if (current !== folder && entries.some(({ name }) => MARKS_OF_TOOLS.has(name))) return;
      if (entries.some(({ name }) => name === ".gitignore")) rules = [...inherited, ...ignoreFileIn(current, "")];
    } catch (error) {
      return onUnreadable(current, error);
    }
    // Joining is costly, so it is done once for the folder.
    const base = path.join(current, "_").slice(0, -1);
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const { name } = entry;
      if (entry.isFile()) {
        if (languageOfFile(name) && !isIgnored(rules, name)) files.push(base + name);
      } else if (entry.isDirectory() && !NEVER_ENTERED.has(name) && !isIgnored(rules, `${name}/`)) {
        walk(
          base + name,
          rules.map(({ patterns, prefix }) => ({ patterns, prefix: `${prefix}${name}/` })),
        );
      }
    }
  }
  try {
    // A folder that the user names is checked even if it is ignored itself.
    const above = ignoreFilesAbove(path.resolve(folder));
    walk(folder, isIgnored(above, "") ? [] : above);
  } catch (error) {
    onUnreadable(folder, error);
  }
  return files;
}

function ignoreFileIn(folder: string, prefix: string): IgnoreFile[] {
  const file = path.join(folder, ".gitignore");
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  return [
    { prefix, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(fs.readFileSync(file, "utf8")) },
  ];
}

/** Those of the enclosing repository, outermost first. */
function ignoreFilesAbove(folder: string): IgnoreFile[] {
  const ancestors: string[] = [];
  for (let current = folder; !fs.existsSync(path.join(current, ".git")); ancestors.unshift(current)) {
    if (path.dirname(current) === current) return [];
    current = path.dirname(current);
  }
  return ancestors.flatMap((above) =>
    ignoreFileIn(above, `${path.relative(above, folder).replaceAll(path.sep, "/")}/`),
  );
}

/** The innermost file with a matching pattern decides. */
function isIgnored(rules: IgnoreFile[], name: string): boolean {
  for (const { patterns, prefix } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(prefix + name);
    if (ignored || unignored) return ignored;
  }
  return false;
}
