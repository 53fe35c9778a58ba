import { t } from "@vscode/l10n";
import { tryParse } from "../../api/json";
import type { Data } from "../data";
import { fix, set } from "../edits";
import { showAny } from "../rule";
import { type Node, type Schema, dropped, flattened, pathOf, removal, risky } from "./model";

const UPPER = { minimum: "maximum", minLength: "maxLength", minItems: "maxItems" } as const;

export function checkBound(schema: Schema, node: Node, keyword: string, bound: Data): void {
  if (typeof bound === "bigint") return;
  if (bound === null) {
    const message = t("{0} is null, which Kimi's newer validator refuses. Give it a number, or remove it.", keyword);
    risky(schema, [node, keyword], message, removal(schema, node, keyword));
  } else if (typeof bound !== "number") {
    const number = typeof bound === "string" ? tryParse(bound) : undefined;
    dropped(
      schema,
      [node, keyword],
      t("{0} is {1}, which Kimi does not enforce. Give it a number.", keyword, showAny(bound)),
      () => (typeof number === "number" ? [fix(t("Use {0}", number), set(pathOf(schema, node, keyword), number))] : []),
    );
  } else if (keyword !== "minimum" && keyword !== "maximum" && (bound < 0 || !Number.isInteger(bound))) {
    dropped(
      schema,
      [node, keyword],
      t("{0} is {1}, which Kimi changes. Use a whole number, 0 or more.", keyword, bound),
    );
  }
}

export function checkBoundOrder(schema: Schema, node: Node, keyword: keyof typeof UPPER, lower: Data): void {
  const upper = node.schema[UPPER[keyword]];
  if (typeof lower !== "number" || typeof upper !== "number" || lower <= upper) return;
  const at = (key: string) => pathOf(schema, node, key);
  flattened(
    schema,
    [node, keyword],
    t(
      "{0} ({1}) is above {2} ({3}), so Kimi replaces this whole schema by one that allows anything. Correct the bounds.",
      keyword,
      lower,
      UPPER[keyword],
      upper,
    ),
    () => [fix(t("Swap the bounds"), set(at(keyword), upper), set(at(UPPER[keyword]), lower))],
  );
}
