import { t } from "@vscode/l10n";
import { type Reply, StreamAccumulator } from "./accumulator";

/** Assembles a saved stream: raw frames, or one chunk per line. Throws if the text is neither. */
export function readCapture(text: string): Reply {
  const hasFrames = /^data:/m.test(text);
  if (!hasFrames && !/^\s*\{.*"choices"/.test(text))
    throw new Error(t("It holds neither data: frames nor one JSON chunk per line."));
  // Logs and editors drop the blank lines between frames, and a chunk never spans lines, so each line is a frame.
  const frames = hasFrames
    ? text.replace(/^(data: ?(\{.*\}|\[DONE\]))[ \t]*\r?\n(?=data:)/gm, "$1\n\n")
    : `${text.replace(/^(?=.*\S)/gm, "\ndata: ")}\n\ndata: [DONE]\n\n`;
  const accumulator = new StreamAccumulator();
  accumulator.write(new TextEncoder().encode(frames));
  return accumulator.end();
}
