/** Text from a model or a tool. It is only ever a text node: never HTML, a link or an image. */
import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

const BLOCK_LENGTH = 2000;
/** A line that is longer still is cut where it stands. */
const LONGEST_BLOCK = 6000;
const PREVIEW_LENGTH = 600;
const PREVIEW_LINES = 8;

interface TextProps {
  text: string;
  class?: string;
  /** They stand before the text, on its first line. */
  children?: ComponentChildren;
}

/** Cut into blocks at line breaks, so that a growing text only has its last block laid out again. */
export function Text({ text, class: className = "", children }: TextProps) {
  const blocks: string[] = [];
  for (let start = 0; start < text.length;) {
    const longest = text.slice(start, start + LONGEST_BLOCK).replace(/[\uD800-\uDBFF]$/, "") || text.slice(start);
    const block = longest.slice(0, longest.indexOf("\n", BLOCK_LENGTH) + 1 || undefined);
    blocks.push(block);
    start += block.length;
  }
  return (
    <div class={`text ${className}`}>
      <div>
        {children}
        {blocks[0]}
      </div>
      {blocks.slice(1).map((block) => (
        <div>{block}</div>
      ))}
    </div>
  );
}

export function ClippedText({ text, class: className }: { text: string; class?: string }) {
  const [whole, setWhole] = useState(false);
  const preview = text.slice(0, PREVIEW_LENGTH).split("\n", PREVIEW_LINES).join("\n");
  if (preview.length === text.length) return <Text text={text} class={className} />;
  return (
    <div class="clipped">
      <Text text={whole ? text : `${preview}…`} class={className} />
      <button type="button" class="link" aria-expanded={whole} onClick={() => setWhole(!whole)}>
        {whole ? t("Show less") : t("Show all {0} characters", text.length.toLocaleString("en-US"))}
      </button>
    </div>
  );
}
