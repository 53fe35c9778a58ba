import path from "node:path";
import type { Parser } from "@vscode/tree-sitter-wasm";
import type { CodeLanguage, Language } from "../source/languages";

/** Loads each grammar the first time that it is needed, so that work on JSON loads none. */
export class Grammars {
  private runtime: Promise<typeof import("./tree-sitter")> | undefined;
  private readonly parsers = new Map<CodeLanguage, Promise<Parser>>();

  /** The folder holds the `.wasm` files. */
  constructor(private readonly folder: string) {}

  async parserFor(language: Language): Promise<Parser | undefined> {
    if (language === "json") return undefined;
    const parser = this.parsers.get(language) ?? this.load(language);
    this.parsers.set(language, parser);
    return parser;
  }

  private async load(language: CodeLanguage): Promise<Parser> {
    this.runtime ??= import("./tree-sitter").then(async (treeSitter) => {
      await treeSitter.Parser.init({ locateFile: (file) => path.join(this.folder, file) });
      return treeSitter;
    });
    const { Parser, Language } = await this.runtime;
    return new Parser().setLanguage(await Language.load(path.join(this.folder, `tree-sitter-${language}.wasm`)));
  }
}
