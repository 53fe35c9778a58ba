/** A saved stream: raw frames, or one chunk per line. */
import { t } from "@vscode/l10n";
import { isRecord, stringifyExact } from "../api/json";
import { type Delta, type Reply, StreamAccumulator } from "./accumulator";
import { parseChunk } from "./chunk";
import { type StreamProblem, cutsTheReply } from "./problems";

/** UTF-16 offsets into the capture; the end is exclusive. */
interface FrameSpan {
  start: number;
  end: number;
}

export interface Inspection {
  reply: Reply;
  /** In order of arrival. */
  deltas: Delta[];
  /** The reply's problems, each at the frame in which it shows. */
  problems: (StreamProblem & { severity: "error" | "warning"; span: FrameSpan })[];
}

/** Logs and editors drop the blank lines between frames, and a chunk never spans lines, so such a line is a frame. */
const OPENS_FRAME = /^data: ?(\{\s*"|\[DONE\])/;

/** Throws if the text is no capture. */
export function inspectCapture(text: string): Inspection {
  const hasFrames = /^\uFEFF?data:(?! ?\[DONE\])/m.test(text);
  if (!hasFrames && !/^\s*(\{.*"(choices|error)"|data:)/m.test(text))
    throw new Error(t("It holds neither data: frames nor one JSON chunk per line."));
  const accumulator = new StreamAccumulator();
  const deltas: Delta[] = [];
  const spans: FrameSpan[] = [];
  let open: FrameSpan | undefined;
  let afterEnd: FrameSpan | undefined;
  const closeFrame = () => {
    deltas.push(...accumulator.write("\n"));
    if (open && accumulator.frames > spans.length) spans.push(open);
    open = undefined;
  };

  for (const { 1: written = "", index: start } of text.matchAll(/\uFEFF?([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const isBareChunk = !hasFrames && /^\s*[{[]/.test(written);
    const line = isBareChunk ? `data: ${written.trim()}` : written;
    const isBlank = line.trim() === "";
    if (isBlank || (open && (isBareChunk || OPENS_FRAME.test(line) || line.startsWith("event:")))) closeFrame();
    if (line.startsWith("data:")) {
      open = { start: open?.start ?? start, end: start + written.length };
      if (accumulator.done && !line.includes("[DONE]")) afterEnd ??= open;
    }
    if (!isBlank) accumulator.write(`${line}\n`);
  }
  closeFrame();
  if (!hasFrames) accumulator.write("data: [DONE]\n\n");

  const reply = accumulator.end();
  const last = spans.at(-1) ?? { start: 0, end: 0 };
  if (afterEnd) {
    const message = t("More frames follow data: [DONE]. Only the first reply was read.");
    reply.problems.push({ kind: "after-end", message, frame: spans.push(afterEnd) });
  }
  const problems = reply.problems.map((problem) => ({
    ...problem,
    severity: cutsTheReply(problem) || problem.kind === "broken-arguments" ? ("error" as const) : ("warning" as const),
    span: spans[(problem.frame ?? 0) - 1] ?? last,
  }));
  return { reply, deltas, problems };
}

/** Also takes a reply that was not streamed, and the response in a MoonPalace export. */
export function readCapture(text: string): Reply {
  const whole = text.trimStart().startsWith("{") ? parseChunk(text) : undefined;
  const body = isRecord(whole) && isRecord(whole.response) ? whole.response.body : whole;
  return inspectCapture(typeof body === "string" ? body : body === undefined ? text : stringifyExact(body)).reply;
}
