/** The analysis of each open document or notebook, made once and kept until something that it rests on changes. */
import { t } from "@vscode/l10n";
import { messageOf } from "../api/text";
import { type Analysis, analyze } from "../source/analysis";
import { type Config, NO_CONFIG } from "../source/config";
import type { JsonMemory } from "../source/json/data";
import {
  EDITOR_LANGUAGES,
  type Language,
  guessLanguage,
  isKimiFile,
  languageOfFile,
  mayHoldRequest,
} from "../source/languages";
import { LimitError, checkSize } from "../source/limits";
import { analyzeCells } from "../source/notebook/cells";
import { CodeMemory } from "../source/recheck/memory";
import { type Inspection, inspectCapture } from "../stream/capture";
import { ConfigError, Configs } from "../workspace/config";
import { withoutBom } from "../workspace/files";
import type { Grammars } from "../workspace/grammars";
import { optionsFor } from "../workspace/imports";
import { type OpenDocuments, type Unit, fileOf, savedFileOf } from "./open-documents";
import { CAPTURE_LANGUAGE, holdsChunks } from "./relevance";
import { TextMap, wholeDocument } from "./text-map";

export interface Checked {
  unit: Unit;
  map: TextMap;
  config: Config;
  /** Both are absent if there is nothing to check, or if `error` says why it was not. */
  analysis?: Analysis;
  capture?: Inspection;
  error?: string;
  /** The error is only that the config leaves the file out. */
  isIgnored?: boolean;
  /** The files that were looked for as imports. */
  dependencies?: ReadonlySet<string>;
}

/** What one version of a document leaves for the check of the next. */
interface Memory {
  json: JsonMemory;
  code: CodeMemory;
}

export class Checker {
  checkedAsKimi: ReadonlySet<string> = new Set();
  readonly configs = new Configs();
  private readonly memories = new WeakMap<object, Memory>();
  private readonly results = new Map<string, { pending: Promise<Checked>; done?: Checked }>();

  constructor(
    private readonly grammars: Grammars,
    private readonly open: OpenDocuments,
    private readonly onFault: (error: unknown) => void,
  ) {}

  forget(uri: string): void {
    this.results.delete(uri);
  }

  /** The open units that import a file, or that may: one that is still being checked has not said. */
  dependentsOf(matches: (file: string) => boolean): string[] {
    return [...this.results]
      .filter(([, { done }]) => !done || [...(done.dependencies ?? [])].some(matches))
      .map(([uri]) => uri);
  }

  /** Takes the URI of a document, a notebook or a cell. The result is for the text as it is when the promise resolves. */
  async current(uri: string): Promise<Checked | undefined> {
    for (let unit = this.open.unit(uri); unit; unit = this.open.unit(uri)) {
      const result = this.results.get(unit.uri) ?? { pending: this.check(unit) };
      this.results.set(unit.uri, result);
      result.done = await result.pending;
      if (this.results.get(unit.uri) === result) return result.done;
    }
    return undefined;
  }

  /** An invalid config gives none, for help that works without one. The check reports it. */
  configOf(uri: string): Config {
    const file = fileOf(this.open.unit(uri)?.uri ?? uri);
    try {
      return file === undefined ? NO_CONFIG : this.configs.forFile(file).config;
    } catch {
      return NO_CONFIG;
    }
  }

  /** `toRun` keeps integers above 2^53 whole, and also reads a file that the config ignores or that looks irrelevant. */
  async check(unit: Unit, { toRun = false } = {}): Promise<Checked> {
    const { uri, documents, isNotebook } = unit;
    const texts = documents.map((document) => document.getText());
    const { text, bom } = withoutBom(texts.join("\n"));
    const checked: Checked = { unit, map: new TextMap(documents, wholeDocument(bom.length)), config: NO_CONFIG };
    const language = languageOf(unit, text);
    const kimiFile = isKimiFile(uri);
    const isRelevant = language === CAPTURE_LANGUAGE ? holdsChunks(text) : toRun || kimiFile || mayHoldRequest(text);
    if (!isRelevant) return checked;
    try {
      const file = fileOf(uri);
      const folder = file === undefined ? undefined : this.configs.forFile(file);
      const config = (checked.config = folder?.config ?? NO_CONFIG);
      const saved = savedFileOf(uri);
      if (!toRun && saved !== undefined && folder?.ignores(saved))
        return { ...checked, error: t("The config ignores this file."), isIgnored: true };
      if (language === CAPTURE_LANGUAGE) {
        checkSize(text.length, false);
        return { ...checked, capture: inspectCapture(text) };
      }
      const code = await optionsFor(this.grammars, language, file, (path) => this.open.textOf(path));
      const options = { ...code, config, kimiFile, forced: this.checkedAsKimi.has(uri), exact: toRun };
      checked.dependencies = code.dependencies;
      const { parser, excerptParser } = code;
      const memory = this.memoryOf(unit);
      if (parser && excerptParser && !isNotebook && !toRun && language !== "notebook")
        return { ...checked, analysis: memory.code.analyze(text, { ...options, parser }, excerptParser) };
      if (!isNotebook) return { ...checked, analysis: analyze(text, { ...options, jsonMemory: memory.json }) };
      const cells = analyzeCells(texts, options);
      return { ...checked, analysis: cells.analysis, map: new TextMap(documents, cells) };
    } catch (error) {
      if (!(error instanceof LimitError || error instanceof ConfigError)) this.onFault(error);
      return { ...checked, error: messageOf(error) };
    }
  }

  /** It goes when its document is closed. */
  private memoryOf(unit: Unit): Memory {
    const key = unit.documents[0] ?? unit;
    const memory = this.memories.get(key) ?? { json: {}, code: new CodeMemory() };
    this.memories.set(key, memory);
    return memory;
  }
}

function languageOf({ uri, documents, isNotebook }: Unit, text: string): Language | typeof CAPTURE_LANGUAGE {
  if (isNotebook) return "python";
  const id = documents[0]?.languageId ?? "";
  if (id === CAPTURE_LANGUAGE || /\.sse$/i.test(uri)) return CAPTURE_LANGUAGE;
  const [stated, named] = [EDITOR_LANGUAGES.get(id), languageOfFile(uri)];
  // Editors call a notebook's raw text, and often JSON Lines, plain JSON.
  if (stated === "json" && (named === "notebook" || named === "jsonl")) return named;
  return stated ?? named ?? guessLanguage(text);
}
