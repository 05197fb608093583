// `fetch` decompresses leniently: half of a gzip body comes out as if it were whole. So the header is renamed
// before `fetch` sees it, and the body is decompressed here.
import { promisify } from "node:util";
import zlib from "node:zlib";
import { errorCode, errorMessage, printable, YardError } from "@mcpyard/core";

const RENAMED = "x-undecoded-content-encoding";

interface Handler {
  onHeaders?(status: number, headers: unknown, ...rest: unknown[]): unknown;
}

interface Dispatcher {
  dispatch(options: unknown, handler: Handler): unknown;
}

/** Wraps one of undici's dispatchers, so that bodies reach `decompressed` as they were sent. */
export function intercept(dispatcher: Dispatcher): Dispatcher {
  const rename = (item: unknown, index: number) =>
    index % 2 === 0 && `${item}`.toLowerCase() === "content-encoding" ? Buffer.from(RENAMED) : item;
  return {
    dispatch(options, handler) {
      const { onHeaders } = handler;
      if (onHeaders)
        handler.onHeaders = (status, headers, ...rest) =>
          onHeaders.call(handler, status, Array.isArray(headers) ? headers.map(rename) : headers, ...rest);
      return dispatcher.dispatch(options, handler);
    },
  };
}

/** Node's own `fetch`, through `intercept`. */
export const nodeFetch: typeof fetch = (url, init) => {
  // Node sets its dispatcher only once `fetch` is first called.
  const global = () => (globalThis as never)[Symbol.for("undici.globalDispatcher.1")] as Dispatcher;
  const dispatcher = intercept({ dispatch: (options, handler) => global().dispatch(options, handler) });
  return fetch(url, { ...init, dispatcher } as RequestInit);
};

type Decoder = (
  bytes: Buffer,
  options: zlib.ZlibOptions,
  done: (error: Error | null, bytes: Buffer) => void,
) => void;

function decoderOf(encoding: string, bytes: Buffer): Decoder | undefined {
  if (encoding === "gzip" || encoding === "x-gzip") return zlib.gunzip;
  // Some services leave out the wrapper that `deflate` calls for.
  if (encoding === "deflate") return (bytes[0] ?? 0) % 16 === 8 ? zlib.inflate : zlib.inflateRaw;
  // zstd is never asked for, and Node 20 cannot read it.
  return encoding === "br" ? zlib.brotliDecompress : undefined;
}

/** A body without its content encodings. Throws if it is cut short, damaged, or over `limit` bytes. */
export async function decompressed(body: Buffer, headers: Headers, limit: number): Promise<Buffer> {
  const encodings =
    headers
      .get(RENAMED)
      ?.toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  let bytes = body;
  // Services also put a character set there, or `none`.
  for (const encoding of encodings
    .filter((name) => !/^(identity|none|binary|utf-?8)$/.test(name))
    .reverse()) {
    if (bytes.length === 0) break;
    const decoder = encodings.length <= 4 && decoderOf(encoding, bytes);
    if (!decoder)
      throw new YardError(
        "INVALID_ANSWER",
        `the response is encoded as ${printable(encodings.join(", "))}, which cannot be read`,
      );
    bytes = await promisify(decoder)(bytes, { maxOutputLength: limit }).catch((cause) => {
      throw errorCode(cause) === "ERR_BUFFER_TOO_LARGE"
        ? tooLarge(limit)
        : new YardError(
            "INVALID_ANSWER",
            `the ${encoding} response is cut short or damaged (${errorMessage(cause)})`,
          );
    });
  }
  return bytes;
}

export function tooLarge(limit: number): YardError {
  return new YardError("LIMIT_EXCEEDED", `the response is larger than the limit of ${limit / 2 ** 20} MiB`);
}
