/** Reads the one input of a command. */
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { causeOf } from "../workspace/files";
import { STDIN, UsageError } from "./terminal";

export function readInput(file: string): Promise<Buffer> {
  return file === STDIN ? buffer(process.stdin) : readFile(file);
}

/** Runs a step that reads a file, and names the file if it fails. */
export async function reading<T>(file: string, step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    throw new UsageError(`${file}: ${causeOf(error)}`);
  }
}
