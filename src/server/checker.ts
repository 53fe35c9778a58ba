/** The analysis of each open document, made once per version. */
import { fileURLToPath } from "node:url";
import path from "node:path";
import { t } from "@vscode/l10n";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { messageOf } from "../api/text";
import { type Analysis, analyze } from "../source/analysis";
import { type Config, NO_CONFIG } from "../source/config";
import { EDITOR_LANGUAGES, guessLanguage, isKimiFile, languageOfFile, mayHoldRequest } from "../source/languages";
import { Configs } from "../workspace/config";
import { withoutBom } from "../workspace/files";
import { Grammars } from "../workspace/grammars";
import { Converter } from "./convert";

export interface Checked {
  version: number;
  /** Absent if there is nothing to check, or if `error` says why it was not. */
  analysis?: Analysis;
  error?: string;
  config: Config;
  convert: Converter;
}

export class Checker {
  checkedAsKimi: ReadonlySet<string> = new Set();
  private readonly grammars: Grammars;
  private readonly configs = new Configs();
  private results = new WeakMap<TextDocument, Checked>();

  constructor(private readonly distFolder: string) {
    this.grammars = new Grammars(path.join(distFolder, "grammars"));
  }

  /** Call it when something other than a document's text has changed. */
  forget(): void {
    this.configs.forget();
    this.results = new WeakMap();
  }

  /** The result is for the text as it is when the promise resolves. */
  async check(document: TextDocument, exact = false): Promise<Checked> {
    const known = this.results.get(document);
    if (known?.version === document.version && !exact) return known;
    const { uri, languageId } = document;
    const language = EDITOR_LANGUAGES.get(languageId) ?? languageOfFile(uri) ?? guessLanguage(document.getText());
    const isRelevant = isKimiFile(uri) || mayHoldRequest(document.getText());
    const parser = isRelevant ? await this.grammars.parserFor(language) : undefined;

    const { text, bom } = withoutBom(document.getText());
    const checked: Checked = {
      version: document.version,
      config: NO_CONFIG,
      convert: new Converter(document, bom.length, path.dirname(this.distFolder)),
    };
    try {
      const file = uri.startsWith("file:") ? fileURLToPath(uri) : undefined;
      const folder = file === undefined ? undefined : this.configs.forFile(file);
      checked.config = folder?.config ?? NO_CONFIG;
      if (file !== undefined && folder?.ignores(file)) checked.error = t("The config ignores this file.");
      else if (isRelevant)
        checked.analysis = analyze(text, {
          parser,
          config: checked.config,
          kimiFile: isKimiFile(uri),
          forced: this.checkedAsKimi.has(uri),
          exact,
        });
    } catch (error) {
      checked.error = messageOf(error);
    }
    this.results.set(document, checked);
    return checked;
  }
}
