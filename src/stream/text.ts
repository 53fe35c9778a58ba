import { t } from "@vscode/l10n";
import type { StreamProblem } from "./problems";

/** K2's and K3's own markup for calls, which a host's parser should have taken out. */
const TOOL_TOKEN = /<\|tool_call(s_section|_argument)?_(begin|end)\|>|<\|(open|close)\|>\w+<\|sep\|>/;

/** The reasoning or the content of a reply, piece by piece. */
export class StreamedText {
  text = "";
  /** The pieces in which a token could begin. It may be split over several, so it is looked for at the end. */
  private readonly suspects: { offset: number; frame: number }[] = [];

  append(piece: string, frame: number): void {
    if (piece.includes("<")) this.suspects.push({ offset: this.text.length, frame });
    this.text += piece;
  }

  leaks(field: string): StreamProblem[] {
    const token = this.suspects.length > 0 ? TOOL_TOKEN.exec(this.text) : null;
    if (!token) return [];
    const message = t(
      "{0} holds the model's own token {1}. The host did not parse it, so a tool call may be lost.",
      field,
      token[0],
    );
    return [
      { kind: "leaked-tokens", message, frame: this.suspects.findLast(({ offset }) => offset <= token.index)?.frame },
    ];
  }
}
