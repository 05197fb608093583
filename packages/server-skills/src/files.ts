import { isUtf8 } from "node:buffer";
// `promises` loads on first use, which keeps it out of the handshake.
import { constants, promises as fs } from "node:fs";
import { errorCode, ownValue, quietly, sha256, YardError } from "@mcpyard/core";
import { mimes } from "mrmime";
import type { FoundFile } from "./walk.js";

export const MAX_BUNDLE_FILES = 512;
export const MAX_BUNDLE_BYTES = 16 * 1024 * 1024;

const SCHEME = "skill://";

/** Source code that the usual table lacks, or takes for video. */
const CODE_TYPES: Record<string, string> = {
  py: "text/x-python",
  sh: "application/x-sh",
  ts: "text/typescript",
};

/** A `SKILL.md` has its `text` from the scan, so that it always agrees with the listing. */
export interface SkillFile extends FoundFile {
  text?: string;
}

export function uriOf(path: string): string {
  return SCHEME + path.toWellFormed().split("/").map(encodeURIComponent).join("/");
}

/** The path that a URI names. It is only ever a key to look up, never opened. */
export function pathOf(uri: string): string {
  if (!uri.startsWith(SCHEME)) return "";
  return quietly(() => decodeURIComponent(uri.slice(SCHEME.length))) ?? "";
}

export function mimeTypeOf(path: string): string {
  const extension = /\.([a-z\d]+)$/.exec(path.toLowerCase())?.[1] ?? "";
  return ownValue(CODE_TYPES, extension) ?? ownValue(mimes, extension) ?? "application/octet-stream";
}

export function summarize({ path, size }: SkillFile) {
  return { uri: uriOf(path), size, mimeType: mimeTypeOf(path) };
}

export async function readBytes(file: SkillFile): Promise<Buffer> {
  if (file.text !== undefined) return Buffer.from(file.text);
  try {
    // Since the scan, a link may have taken the place of the file or of a folder above it.
    if ((await fs.realpath(file.real)) === file.real) {
      const handle = await fs.open(
        file.real,
        constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK,
      );
      try {
        const stats = await handle.stat();
        if (stats.isFile() && stats.size <= MAX_BUNDLE_BYTES) return await handle.readFile();
      } finally {
        await handle.close();
      }
    }
  } catch (cause) {
    throw new YardError("FILE_UNREADABLE", `${uriOf(file.path)} cannot be read (${errorCode(cause)})`, {
      cause,
    });
  }
  throw new YardError("FILE_UNREADABLE", `${uriOf(file.path)} has been replaced`, { hint: "Call reload." });
}

export function digestOf(bytes: Buffer): string {
  return `sha256:${sha256(bytes)}`;
}

/** Text if it is, else base64. */
export function contentOf(bytes: Buffer): { text: string } | { blob: string } {
  return isUtf8(bytes) && !bytes.includes(0)
    ? { text: bytes.toString() }
    : { blob: bytes.toString("base64") };
}
