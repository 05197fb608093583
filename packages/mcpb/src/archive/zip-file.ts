import { closeSync, constants, fstatSync, openSync } from "node:fs";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { crc32, createInflateRaw, inflateRawSync } from "node:zlib";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { CHUNK_BYTES, FileReader } from "./file-reader.js";
import { MAX_SIGNATURE_BYTES, signatureLength } from "./signature.js";

const DIRECTORY_RECORD = Buffer.from("PK\x01\x02");
const END_RECORD = Buffer.from("PK\x05\x06");

/** A file in a zip. Its content is checked against its stated size and checksum. */
export interface ZipMember {
  readonly entry: Entry;
  /** Whether it is small enough to `read` whole. Any member can be streamed. */
  readonly isSmall: boolean;
  read(): Promise<Buffer>;
  stream(destination: NodeJS.WritableStream, onChunk: (bytes: number) => void): Promise<void>;
}

/** A zip that may be followed by a signature block. */
export class Zip {
  readonly isSigned: boolean;
  /** Without the signature. */
  readonly size: number;
  /** Differs once the file is changed or replaced. */
  readonly identity: string;
  readonly #reader: FileReader;

  constructor(path: string) {
    const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    this.#reader = new FileReader(descriptor);
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) {
      this.close();
      throw new Error("it is not a regular file; pack a folder with `mcpb pack` first");
    }
    this.identity = `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    const tail = this.#reader.bytes(Math.max(0, stats.size - MAX_SIGNATURE_BYTES), MAX_SIGNATURE_BYTES);
    const signature = signatureLength(tail);
    this.isSigned = signature > 0;
    // Some signers declare the block as the zip's comment, and then it is part of the zip.
    const end = tail.subarray(-signature - 22, tail.length - signature);
    const isComment =
      end.length === 22 && end.indexOf(END_RECORD) === 0 && end.readUInt16LE(20) === signature;
    this.size = stats.size - (isComment ? 0 : signature);
  }

  async *members(): AsyncGenerator<ZipMember> {
    const zip = await yauzl.fromRandomAccessReaderPromise(this.#reader, this.size, { autoClose: false });
    for await (const entry of zip.eachEntry()) {
      // The official packer writes no ZIP64, so its count of entries wraps around at 65,536.
      const isLast = zip.entriesRead === zip.entryCount;
      if (isLast && this.#reader.bytes(Number(zip.readEntryCursor), 4).equals(DIRECTORY_RECORD))
        zip.entryCount++;
      yield this.#member(zip, entry);
    }
  }

  close(): void {
    closeSync(this.#reader.descriptor);
  }

  #member(zip: ZipFile, entry: Entry): ZipMember {
    const { compressedSize, uncompressedSize } = entry;
    function check(size: number, checksum: number): void {
      if (size !== uncompressedSize || checksum !== entry.crc32)
        throw new Error(`${entry.fileName} is damaged`);
    }
    return {
      entry,
      isSmall: Math.max(compressedSize, uncompressedSize) <= 4 * CHUNK_BYTES,
      read: async () => {
        const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
        const stored = this.#reader.bytes(fileDataStart, compressedSize);
        const limits = { maxOutputLength: uncompressedSize + 1, chunkSize: uncompressedSize + 64 };
        const data = entry.compressionMethod === 0 ? stored : inflateRawSync(stored, limits);
        check(data.length, crc32(data));
        return data;
      },
      async stream(destination, onChunk) {
        let [size, checksum] = [0, 0];
        async function* tally(chunks: AsyncIterable<Buffer>) {
          for await (const chunk of chunks) {
            [size, checksum] = [size + chunk.length, crc32(chunk, checksum)];
            if (size > uncompressedSize) check(size, checksum);
            onChunk(chunk.length);
            yield chunk;
          }
        }
        const stored = await zip.openReadStreamPromise(entry, { decodeFileData: false });
        // yauzl's own inflater takes 16 kB at a time, each a trip to the thread pool.
        const inflater =
          entry.compressionMethod === 0 ? new PassThrough() : createInflateRaw({ chunkSize: CHUNK_BYTES });
        await pipeline(stored, inflater, tally, destination);
        check(size, checksum);
      },
    };
  }
}
