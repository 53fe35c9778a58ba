/** Text from a model or a tool. It is only ever a text node: never HTML, a link or an image. */
import { t } from "@vscode/l10n";
import { useState } from "preact/hooks";

const BLOCK_LENGTH = 2000;
const PREVIEW_LENGTH = 600;
const PREVIEW_LINES = 8;

/** Cut into blocks at line breaks, so that a growing text only has its last block laid out again. */
export function Text({ text, class: className = "" }: { text: string; class?: string }) {
  const blocks: string[] = [];
  for (let start = 0; start < text.length;) {
    const lineEnd = text.indexOf("\n", start + BLOCK_LENGTH);
    const end = lineEnd < 0 ? text.length : lineEnd + 1;
    blocks.push(text.slice(start, end));
    start = end;
  }
  return (
    <div class={`text ${className}`}>
      {blocks.map((block) => (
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
        {whole ? t("Show less") : t("Show all {0} characters", text.length.toLocaleString())}
      </button>
    </div>
  );
}
