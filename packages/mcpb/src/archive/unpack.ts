import { createWriteStream, linkSync, mkdirSync, symlinkSync } from "node:fs";
import { join, posix } from "node:path";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { type Contents, fileMark, linkMark, type Supplied, type UnpackOptions } from "./contents.js";
import { placeOf } from "./survey.js";
import { WriteQueue } from "./write-queue.js";
import type { Zip } from "./zip-file.js";

const SLICE_MS = 20;

/** Unpacks a surveyed archive into a new folder. `executables` get the bit that packing on Windows loses. */
export async function unpack(
  zip: Zip,
  contents: Contents,
  folder: string,
  executables: readonly string[],
  { onProgress, signal }: UnpackOptions,
): Promise<Supplied> {
  const supplied = new Map<string, string>();
  const progress = { files: 0, bytes: 0 };
  function advance(bytes: number): void {
    signal?.throwIfAborted();
    progress.bytes += bytes;
    onProgress?.({ ...progress });
  }
  let sliceEnd = 0;
  async function pause(): Promise<void> {
    if (performance.now() < sliceEnd) return;
    await letOthersRun();
    sliceEnd = performance.now() + SLICE_MS;
  }

  for (const path of ["", ...contents.folders]) {
    mkdirSync(join(folder, path), { recursive: true });
    await pause();
  }
  const writes = new WriteQueue();
  try {
    for await (const member of zip.members()) {
      const { path, kind } = placeOf(member);
      if (kind !== "file") continue;
      if (!contents.files.has(path) || progress.bytes + member.entry.uncompressedSize > contents.bytes)
        throw new Error("it changed while it was being read");
      const isExecutable = (member.entry.externalFileAttributes >>> 16) & 0o111 || executables.includes(path);
      const mode = isExecutable ? 0o755 : 0o644;
      const file = join(folder, path);
      if (member.isSmall) await writes.add(file, await member.read(), mode);
      else await member.stream(createWriteStream(file, { flags: "wx", mode }), advance);
      supplied.set(path, fileMark(member.entry.crc32, member.entry.uncompressedSize));
      progress.files++;
      advance(member.isSmall ? member.entry.uncompressedSize : 0);
      await pause();
    }
  } finally {
    await writes.finish();
  }
  // Last, so that nothing is ever written through one.
  for (const [path, target] of contents.links) {
    const file = posix.join(posix.dirname(path), target);
    // Windows lets few users make a symbolic link, so a file gets a second name instead.
    const isSecondName = process.platform === "win32" && contents.files.has(file);
    if (isSecondName) linkSync(join(folder, file), join(folder, path));
    else symlinkSync(target, join(folder, path));
    supplied.set(path, isSecondName ? (supplied.get(file) as string) : linkMark(target));
  }
  return supplied;
}
