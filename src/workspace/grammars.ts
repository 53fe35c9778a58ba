import path from "node:path";
import { Language as Grammar, Parser } from "@vscode/tree-sitter-wasm";
import { CodeParser } from "../source/code/parser";
import type { CodeLanguage, Language } from "../source/languages";

/** Loads each grammar the first time that it is needed, so that work on JSON loads none. */
export class Grammars {
  private runtime: Promise<void> | undefined;
  private readonly parsers = new Map<CodeLanguage, Promise<CodeParser>>();

  /** The folder holds the `.wasm` files. */
  constructor(private readonly folder: string) {}

  async parserFor(language: Language): Promise<CodeParser | undefined> {
    if (language === "json") return undefined;
    const parser = this.parsers.get(language) ?? this.load(language);
    this.parsers.set(language, parser);
    return parser;
  }

  private async load(language: CodeLanguage): Promise<CodeParser> {
    await (this.runtime ??= Parser.init({ locateFile: (file) => path.join(this.folder, file) }));
    const grammar = await Grammar.load(path.join(this.folder, `tree-sitter-${language}.wasm`));
    return new CodeParser(new Parser().setLanguage(grammar));
  }
}
