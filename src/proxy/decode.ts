/** Unpacks the recorded copy of a body. The bytes that pass through the proxy stay as they are. */
import type { Transform } from "node:stream";
import zlib from "node:zlib";
import { t } from "@vscode/l10n";
import { MOST_BODY_BYTES } from "./observation";

/** Node has zstd from 22.15 on. */
const { createZstdDecompress } = zlib as { createZstdDecompress?: () => Transform };

const UNPACKERS = new Map<string, (() => Transform) | undefined>([
  ["gzip", zlib.createUnzip],
  ["x-gzip", zlib.createUnzip],
  ["deflate", zlib.createUnzip],
  ["br", zlib.createBrotliDecompress],
  ["zstd", createZstdDecompress],
]);

export class Decoder {
  private readonly unpacker: Transform | undefined;
  private decoded: Uint8Array[] = [];
  private size = 0;

  /** Throws for an encoding that cannot be read. */
  constructor(
    encoding = "identity",
    private readonly limit = MOST_BODY_BYTES,
  ) {
    const name = encoding.trim().toLowerCase();
    if (name === "identity") return;
    this.unpacker = UNPACKERS.get(name)?.();
    if (!this.unpacker) throw new Error(t("The content encoding {0} cannot be read here.", name));
    this.unpacker.on("error", () => undefined);
    this.unpacker.on("data", (chunk: Buffer) => {
      if (!this.take(chunk)) this.unpacker?.destroy(this.tooLarge());
    });
  }

  /** Resolves with all that these chunks add. Rejects if they are damaged, or once the whole is past the limit. */
  async write(chunks: readonly Uint8Array[]): Promise<Buffer> {
    const { unpacker } = this;
    if (unpacker) {
      await new Promise<void>((resolve, reject) => {
        unpacker.once("error", reject).write(Buffer.concat(chunks), (error) => {
          unpacker.off("error", reject);
          if (error) reject(error);
          else resolve();
        });
      });
      // Reading hands whatever is still buffered to the listener.
      while (unpacker.read() !== null);
    } else {
      for (const chunk of chunks) this.take(chunk);
    }
    if (this.size > this.limit) throw this.tooLarge();
    return Buffer.concat(this.decoded.splice(0));
  }

  close(): void {
    this.unpacker?.destroy();
  }

  private take(chunk: Uint8Array): boolean {
    this.decoded.push(chunk);
    return (this.size += chunk.length) <= this.limit;
  }

  private tooLarge(): Error {
    return new Error(t("It is larger than {0} MB.", this.limit / 1024 / 1024));
  }
}

export async function decodeWhole(chunks: readonly Uint8Array[], encoding: string | undefined): Promise<Buffer> {
  const decoder = new Decoder(encoding);
  try {
    return await decoder.write(chunks);
  } finally {
    decoder.close();
  }
}
