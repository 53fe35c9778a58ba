/** How a polling call's result has changed. Struck out and underlined, so that it does not rest on colour. */
import { t } from "@vscode/l10n";
import { diffWordsWithSpace } from "diff";
import { useMemo } from "preact/hooks";
import { Note } from "./controls";

/** Past this many changed words, a difference is neither quick to find nor any help. */
const MOST_EDITS = 120;
const CONTEXT_LENGTH = 30;
const LONGEST_CHANGE = 400;

export function Difference({ round, before, after }: { round: number; before: string; after: string }) {
  const changes = useMemo(() => diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS }), [before, after]);
  return (
    <Note icon="diff">
      <span class="muted">
        {changes
          ? t("Progress since round {0}:", round)
          : t("Progress: the result is far from that of round {0}.", round)}
      </span>{" "}
      <span class="difference code">
        {changes?.map(({ added, removed, value }, index) => {
          if (removed) return <del>{shortened(value, LONGEST_CHANGE, 0)}</del>;
          if (added) return <ins>{shortened(value, LONGEST_CHANGE, 0)}</ins>;
          return shortened(value, index === 0 ? 0 : CONTEXT_LENGTH, index === changes.length - 1 ? 0 : CONTEXT_LENGTH);
        })}
      </span>
    </Note>
  );
}

function shortened(text: string, head: number, tail: number): string {
  if (text.length <= head + tail + 1) return text;
  return `${text.slice(0, head)}…${text.slice(text.length - tail)}`.replace(/[\uD800-\uDFFF]/gu, "");
}
