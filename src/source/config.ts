import type { RuleLevels } from "../lint/rule";

export const CONFIG_FILE = "kimi-lens.config.json";

export interface Config {
  rules: RuleLevels;
  defaultModel?: string;
  /** In the syntax of `.gitignore`, relative to the config file. */
  ignore: readonly string[];
}

export const NO_CONFIG: Config = { rules: {}, ignore: [] };
