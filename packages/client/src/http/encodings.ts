import type { Transform } from "node:stream";
import { YardError } from "@mcpyard/core";
import { quoted } from "../errors.js";
import type { Body, Incoming } from "./exchange.js";

export const ACCEPTED_ENCODINGS = "gzip, br";

/** Any other word is a server's slip, such as a charset, and `fetch` reads that body as it is. */
const COMPRESSIONS = /\b(gzip|deflate|br|zstd|compress|lz4|xz|bzip2|snappy)\b/g;

/** More than this is no compression, but a way to keep the client busy. */
const MAX_ENCODINGS = 3;
/** Of a body that comes faster than it is decoded. */
const MAX_UNDECODED_BYTES = 128 * 1024 * 1024;

/** The answer with its body decompressed as it arrives. Reading it fails if the encoding is unknown. */
export function decoded(incoming: Incoming, server: string): Incoming {
  const encodings = incoming.headers.get("content-encoding");
  if (encodings === null) return incoming;
  const names = encodings.toLowerCase().match(COMPRESSIONS) ?? [];
  const unknown = () => {
    const message = `${quoted(server)} answered in the encoding ${quoted(encodings)}, which was not offered`;
    return new YardError("INVALID_ANSWER", message, {
      hint: 'Add "Accept-Encoding": "identity" to its "headers". Node 24 reads zstd.',
    });
  };
  const undo = (body: Body, name: string) =>
    through(body, () => (names.length > MAX_ENCODINGS ? undefined : decoderFor(name)), unknown);
  return { ...incoming, body: names.reduceRight(undo, incoming.body) };
}

function decoderFor(name: string): Transform | undefined {
  const zlib = process.getBuiltinModule("node:zlib");
  const { Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH } = zlib.constants;
  // As browsers, which read a body that lacks its trailer.
  if (name === "gzip" || name === "deflate") return zlib.createUnzip({ finishFlush: Z_SYNC_FLUSH });
  if (name === "br") return zlib.createBrotliDecompress({ finishFlush: BROTLI_OPERATION_FLUSH });
  return name === "zstd"
    ? (zlib as { createZstdDecompress?(): Transform }).createZstdDecompress?.()
    : undefined;
}

function through(body: Body, createDecoder: () => Transform | undefined, unknown: () => Error): Body {
  async function read(onChunk: (chunk: Buffer) => void): Promise<void> {
    const decoder = createDecoder();
    try {
      if (!decoder) throw unknown();
      const take = (chunk: Buffer) => {
        if (decoder.writableLength > MAX_UNDECODED_BYTES) throw new RangeError("The body comes too fast");
        decoder.write(chunk);
      };
      body.read(take).then(
        () => decoder.end(),
        (error) => decoder.destroy(error),
      );
      for await (const chunk of decoder) onChunk(chunk);
    } finally {
      await body.cancel();
    }
  }
  return { read, cancel: () => body.cancel() };
}
