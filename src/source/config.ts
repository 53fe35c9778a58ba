import type { Severity } from "../lint/rule";

export const CONFIG_FILE = "kimi-lens.config.json";

export interface Config {
  /** By rule id. */
  rules: Readonly<Record<string, Severity | "off" | undefined>>;
  defaultModel?: string;
  /** In the syntax of `.gitignore`, relative to the config file. */
  ignore: readonly string[];
}

export const NO_CONFIG: Config = { rules: {}, ignore: [] };
