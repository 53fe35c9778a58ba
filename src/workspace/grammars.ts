import fs from "node:fs";
import path from "node:path";
import { Language as Grammar, Parser } from "@vscode/tree-sitter-wasm";
import { CodeParser } from "../source/code/parser";
import { type CodeLanguage, type Language, grammarOf } from "../source/languages";

/** The parsers of one grammar. Each keeps one tree, so a file and each of its imports need their own. */
export interface Parsers {
  main: CodeParser;
  forExcerpt: CodeParser;
  forImport(position: number): CodeParser;
}

/** Loads each grammar the first time that it is needed, so that work on JSON loads none. */
export class Grammars {
  private runtime: Promise<void> | undefined;
  private readonly loaded = new Map<CodeLanguage, Promise<Parsers>>();

  /** The folder holds the `.wasm` files. */
  constructor(private readonly folder: string) {}

  async parserFor(language: Language): Promise<CodeParser | undefined> {
    return (await this.parsersFor(language))?.main;
  }

  async parsersFor(language: Language): Promise<Parsers | undefined> {
    const grammar = grammarOf(language);
    if (!grammar) return undefined;
    const parsers = this.loaded.get(grammar) ?? this.load(grammar);
    this.loaded.set(grammar, parsers);
    return parsers;
  }

  private async load(language: CodeLanguage): Promise<Parsers> {
    await (this.runtime ??= Parser.init({ locateFile: (file) => path.join(this.folder, file) }));
    const grammar = await Grammar.load(fs.readFileSync(path.join(this.folder, `tree-sitter-${language}.wasm`)));
    const create = () => new CodeParser(new Parser().setLanguage(grammar), language);
    const spares: CodeParser[] = [];
    return { main: create(), forExcerpt: create(), forImport: (position) => (spares[position] ??= create()) };
  }
}
