/** Follows an import to a file of the user's own. Packages and configured search paths are not followed. */
import fs from "node:fs";
import path from "node:path";
import { type Language, grammarOf, languageOfFile } from "../source/languages";
import type { ImportedFile, ReadImport } from "../source/reading";
import { decode } from "./files";
import type { Grammars, Parsers } from "./grammars";

export interface CodeOptions {
  language: Language;
  parser?: Parsers["main"];
  excerptParser?: Parsers["forExcerpt"];
  readImport?: ReadImport;
  testFile?: boolean;
  /** Every path that was looked for so far, found or not. A change to any of them may change the result. */
  dependencies: ReadonlySet<string>;
}

/** A larger file is generated or bundled, and would slow down every keystroke in the file that imports it. */
const MAX_IMPORT_BYTES = 1024 * 1024;
const TEST_FILE = /^(test_.*|.*_test|conftest)\.py$|\.(test|spec)\.\w+$/;
const SCRIPT_ENDINGS = [".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs"];
const PYTHON_ROOT_SIGNS = ["pyproject.toml", "requirements.txt", "setup.py", ".git"];

/**
 * What `analyze` needs for one version of a file. `file` is an absolute path, if the text has one.
 * `openText` gives the text of a file that is open in an editor, which counts instead of what is saved.
 */
export async function optionsFor(
  grammars: Grammars,
  language: Language,
  file?: string,
  openText?: (file: string) => string | undefined,
): Promise<CodeOptions> {
  const parsers = await grammars.parsersFor(language);
  const dependencies = new Set<string>();
  const options = { language, parser: parsers?.main, excerptParser: parsers?.forExcerpt, dependencies };
  if (!parsers || file === undefined) return options;

  const found = new Map<string, ImportedFile>();
  const candidatesOf = grammarOf(language) === "python" ? pythonCandidates : scriptCandidates;
  const folder = path.dirname(file);
  let roots: string[] | undefined;
  const rootsOf = (signs: string[]) => (roots ??= nearestHolding(signs, folder));
  const readImport: ReadImport = (specifier) => {
    for (const id of candidatesOf(specifier, folder, rootsOf)) {
      if (id === file) return undefined;
      if (!dependencies.has(id)) {
        dependencies.add(id);
        const text = openText?.(id) ?? savedText(id);
        if (text !== undefined) found.set(id, { id, text, parser: parsers.forImport(found.size) });
      }
      const imported = found.get(id);
      if (imported) return imported;
    }
    return undefined;
  };
  return { ...options, readImport, testFile: TEST_FILE.test(path.basename(file)) };
}

/** The project's folder, by the files that mark it. Empty if there is none. */
type RootsOf = (signs: string[]) => string[];

function nearestHolding(signs: string[], folder: string): string[] {
  if (signs.some((sign) => fs.existsSync(path.join(folder, sign)))) return [folder];
  return path.dirname(folder) === folder ? [] : nearestHolding(signs, path.dirname(folder));
}

function scriptCandidates(specifier: string, folder: string, rootsOf: RootsOf): string[] {
  // The alias that project templates set up, for `src` or else for the project's folder.
  if (specifier.startsWith("@/"))
    return rootsOf(["package.json"])
      .flatMap((root) => [path.join(root, "src"), root])
      .flatMap((root) => scriptCandidates(`.${specifier.slice(1)}`, root, rootsOf));
  if (!/^\.\.?(\/|$)/.test(specifier)) return [];
  const base = path.resolve(folder, specifier);
  const indexes = SCRIPT_ENDINGS.map((ending) => path.join(base, `index${ending}`));
  if (/(^|\/)\.{0,2}$/.test(specifier)) return indexes;
  const language = languageOfFile(base);
  if (language === undefined) return [...SCRIPT_ENDINGS.map((ending) => base + ending), ...indexes];
  if (language === "python" || grammarOf(language) !== language) return [];
  // TypeScript names a module by the file that it compiles to, which may lie beside it and be out of date.
  return [base.replace(/js(x?)$/, "ts$1"), base.replace(/\.js$/, ".tsx"), base];
}

function pythonCandidates(specifier: string, folder: string, rootsOf: RootsOf): string[] {
  const [, dots = "", dotted = ""] = /^(\.*)(.*)$/s.exec(specifier) ?? [];
  const names = dotted.split(".").filter(Boolean);
  const modulesAt = (base: string) => [path.join(base, "__init__.py"), ...(names.length > 0 ? [`${base}.py`] : [])];
  if (dots) return modulesAt(path.join(folder, "../".repeat(dots.length - 1), ...names));
  // In pkg/agent.py, `pkg.config` starts from the folder that holds pkg.
  const folders = folder.split(path.sep);
  const own = names.length > 1 ? folders.lastIndexOf(names[0] ?? "") : -1;
  const roots = own > 0 ? [folder, path.join(folder, "../".repeat(folders.length - own))] : [folder];
  return [...roots, ...rootsOf(PYTHON_ROOT_SIGNS)].flatMap((root) => modulesAt(path.join(root, ...names)));
}

function savedText(file: string): string | undefined {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_IMPORT_BYTES ? decode(fs.readFileSync(file)).text : undefined;
  } catch {
    // What cannot be read is unknown, like a package. The file's own check names the cause.
    return undefined;
  }
}
