import fs from "node:fs";
import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { languageOfFile } from "../source/languages";

interface IgnoreFile {
  folder: string;
  patterns: Ignore;
}

const NEVER_ENTERED = new Set(["node_modules", ".git"]);

/** The files below a folder that we can read, less those that git ignores. Links are not followed. */
export function* filesIn(folder: string, onUnreadable: (folder: string, error: unknown) => void): Iterable<string> {
  function* walk(current: string, inherited: IgnoreFile[]): Iterable<string> {
    let entries: fs.Dirent[];
    let rules: IgnoreFile[];
    try {
      entries = fs.readdirSync(current, { withFileTypes: true });
      rules = [...inherited, ...ignoreFileIn(current)];
    } catch (error) {
      return onUnreadable(current, error);
    }
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const full = path.join(current, entry.name);
      if (entry.isDirectory() && !NEVER_ENTERED.has(entry.name) && !isIgnored(rules, full, "/"))
        yield* walk(full, rules);
      else if (entry.isFile() && languageOfFile(entry.name) && !isIgnored(rules, full, "")) yield full;
    }
  }
  // A folder that the user names is checked even if it is ignored itself.
  const above = ignoreFilesAbove(path.resolve(folder));
  yield* walk(folder, isIgnored(above, folder, "/") ? [] : above);
}

function ignoreFileIn(folder: string): IgnoreFile[] {
  const file = path.join(folder, ".gitignore");
  return fs.existsSync(file)
    ? [{ folder, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(fs.readFileSync(file, "utf8")) }]
    : [];
}

/** Those of the enclosing repository, outermost first. */
function ignoreFilesAbove(folder: string): IgnoreFile[] {
  const ancestors: string[] = [];
  for (let current = folder; !fs.existsSync(path.join(current, ".git")); ancestors.unshift(current)) {
    if (path.dirname(current) === current) return [];
    current = path.dirname(current);
  }
  return ancestors.flatMap(ignoreFileIn);
}

/** The innermost file with a matching pattern decides. */
function isIgnored(rules: IgnoreFile[], target: string, suffix: string): boolean {
  for (const { folder, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(path.relative(folder, target) + suffix);
    if (ignored || unignored) return ignored;
  }
  return false;
}
