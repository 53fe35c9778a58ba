/** Finds and reads the nearest `kimi-lens.config.json`, for the editor and the command line alike. */
import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
import ignore from "ignore";
import { withCustomModels } from "../api/custom-models";
import { isRecord } from "../api/json";
import { findRule } from "../source/catalogue";
import { CONFIG_FILE, type Config, NO_CONFIG } from "../source/config";
import { readJsonTree } from "../source/json/tree";
import { causeOf, decode } from "./files";

export interface FolderConfig {
  config: Config;
  /** The path of the config that applies, if there is one. */
  file?: string;
  ignores: (file: string) => boolean;
}

export class ConfigError extends Error {
  constructor(
    readonly file: string,
    cause: string,
  ) {
    super(`${file}: ${cause}`);
  }
}

const LEVELS: unknown[] = ["error", "warning", "hint", "off"];

export class Configs {
  private readonly byFolder = new Map<string, FolderConfig>();

  /** Takes an absolute path. Throws a `ConfigError` if the config that applies to it is not valid. */
  forFile(file: string): FolderConfig {
    return this.forFolder(path.dirname(file));
  }

  forget(): void {
    this.byFolder.clear();
  }

  private forFolder(folder: string): FolderConfig {
    const found = this.byFolder.get(folder) ?? this.lookUp(folder);
    this.byFolder.set(folder, found);
    return found;
  }

  private lookUp(folder: string): FolderConfig {
    const file = path.join(folder, CONFIG_FILE);
    if (!fs.existsSync(file))
      return path.dirname(folder) === folder
        ? { config: NO_CONFIG, ignores: () => false }
        : this.forFolder(path.dirname(folder));
    try {
      const config = parseConfig(decode(fs.readFileSync(file)).text);
      const ignored = ignore().add([...config.ignore]);
      const ignores = (candidate: string) =>
        config.ignore.length > 0 && ignored.ignores(path.relative(folder, candidate));
      return { config, file, ignores };
    } catch (error) {
      throw new ConfigError(file, causeOf(error));
    }
  }
}

/** Throws an error that names what is wrong. */
export function parseConfig(text: string): Config {
  const { data, syntaxFaults } = readJsonTree(text);
  const [fault] = syntaxFaults;
  if (fault) {
    const line = text.slice(0, fault.offset).split("\n").length;
    throw new Error(t("It is not valid JSON in line {0}: {1}.", line, fault.message));
  }
  if (!isRecord(data)) throw new Error(t("It must hold an object."));
  const {
    rules = {},
    defaultModel,
    models,
    ignore: patterns = [],
    $schema,
    ...stray
  } = data as Record<string, unknown>;
  const [strayKey] = Object.keys(stray);
  if (strayKey !== undefined)
    throw new Error(t('"{0}" is not a setting. The settings are rules, defaultModel, models and ignore.', strayKey));
  if (defaultModel !== undefined && typeof defaultModel !== "string")
    throw new Error(t("defaultModel must be a string."));
  if (!Array.isArray(patterns) || !patterns.every((pattern) => typeof pattern === "string"))
    throw new Error(t("ignore must be an array of strings."));
  if (!isRecord(rules)) throw new Error(t("rules must be an object."));
  for (const [id, level] of Object.entries(rules)) {
    if (!findRule(id)) throw new Error(t('There is no rule "{0}".', id));
    if (!LEVELS.includes(level)) throw new Error(t("The level of {0} must be one of: {1}.", id, LEVELS.join(", ")));
  }
  const modelTable = models === undefined ? undefined : withCustomModels(models);
  return { rules: rules as Config["rules"], defaultModel, modelTable, ignore: patterns };
}
