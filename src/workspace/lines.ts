/** Reads a file of any size in pieces, so that memory follows its longest line and not its length. */
import { mayHoldRequest } from "../source/languages";
import { checkSize } from "../source/limits";

const LINE_FEED = 0x0a;
/** More than the longest sign of a request, which may lie across two pieces. */
const OVERLAP = 256;

export const PIECE_BYTES = 256 * 1024;

/** Each block holds whole lines. Only the last may lack its closing line break. */
export async function* blocksOf(pieces: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let unfinished: Buffer[] = [];
  let unfinishedLength = 0;
  for await (const piece of pieces) {
    const end = piece.lastIndexOf(LINE_FEED) + 1;
    if (end > 0) {
      yield Buffer.concat([...unfinished, piece.subarray(0, end)]);
      [unfinished, unfinishedLength] = [[], 0];
    }
    unfinished.push(piece.subarray(end));
    checkSize((unfinishedLength += piece.length - end), false);
  }
  if (unfinishedLength > 0) yield Buffer.concat(unfinished);
}

/** The end of the line that starts at an offset, less its line break, and the start of the next. */
export function lineAt(block: Buffer, start: number): { end: number; next: number } {
  const lineFeed = block.indexOf(LINE_FEED, start);
  if (lineFeed < 0) return { end: block.length, next: block.length };
  return { end: lineFeed > start && block[lineFeed - 1] === 0x0d ? lineFeed - 1 : lineFeed, next: lineFeed + 1 };
}

/** The signs are ASCII, so nothing needs decoding. Text in UTF-16 passes too, and is then refused by name. */
export function bytesMayHoldRequest(bytes: Buffer): boolean {
  const text = bytes.toString("latin1");
  return mayHoldRequest(bytes.subarray(0, 8).includes(0) ? text.replaceAll("\0", "") : text);
}

export async function piecesMayHoldRequest(pieces: AsyncIterable<Buffer>): Promise<boolean> {
  let tail: Buffer = Buffer.alloc(0);
  for await (const piece of pieces) {
    if (bytesMayHoldRequest(Buffer.concat([tail, piece]))) return true;
    tail = piece.subarray(-OVERLAP);
  }
  return false;
}
