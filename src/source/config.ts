import type { ModelTable } from "../api/models";
import type { RuleLevels } from "../lint/rule";

export const CONFIG_FILE = "kimi-lens.config.json";

export interface Config {
  rules: RuleLevels;
  defaultModel?: string;
  /** The model table with the rows of the `models` key. Absent if there are none. */
  modelTable?: ModelTable;
  /** In the syntax of `.gitignore`, relative to the config file. */
  ignore: readonly string[];
}

export const NO_CONFIG: Config = { rules: {}, ignore: [] };
