/** Every rule that can be named in a config, in a comment or to `explain`. */
import { RULES } from "../lint/rules";
import { LOOP_RULES } from "./loops/rules";

export interface RuleEntry {
  id: string;
  /** What it finds, in one line. */
  summary(): string;
}

export const ALL_RULES: readonly RuleEntry[] = [...RULES, ...LOOP_RULES];

export function findRule(id: string): RuleEntry | undefined {
  return ALL_RULES.find((rule) => rule.id === id);
}
