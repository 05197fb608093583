import { posix } from "node:path";
import { printable, YardError } from "@mcpyard/core";
import type { Contents } from "./contents.js";
import type { Zip, ZipMember } from "./zip-file.js";

const MAX_BYTES = 2 * 1024 ** 3;
const MAX_FILES = 200_000;
const MAX_PATH_LENGTH = 1024;

/** Where a member unpacks, and as what. yauzl has refused absolute paths and `..` by now. */
export function placeOf({ entry }: ZipMember): { path: string; kind: "file" | "folder" | "link" } {
  const { fileName, externalFileAttributes } = entry;
  const type = (externalFileAttributes >>> 16) & 0o170000;
  const kind = fileName.endsWith("/") || type === 0o040000 ? "folder" : type === 0o120000 ? "link" : "file";
  return { path: posix.normalize(fileName).replace(/\/$/, ""), kind };
}

/** Checks a whole archive against the limits and for escapes, before anything is written. */
export async function survey(zip: Zip): Promise<Contents> {
  const [files, folders, links] = [new Set<string>(), new Set<string>(), new Map<string, string>()];
  let [members, bytes, storedBytes] = [0, 0, 0];
  let manifest: Buffer | undefined;
  function addFolder(path: string): void {
    if (path === "." || folders.has(path)) return;
    addFolder(posix.dirname(path));
    folders.add(path);
  }

  for await (const member of zip.members()) {
    const { entry } = member;
    const { path, kind } = placeOf(member);
    bytes += entry.uncompressedSize;
    storedBytes += entry.compressedSize;
    if (bytes > MAX_BYTES) throw pastLimit("2 GiB");
    if (path.length > MAX_PATH_LENGTH) throw pastLimit("1,024 characters in a path");
    if (storedBytes > zip.size) throw new Error("its files overlap");
    if (!entry.canDecodeFileData()) throw new Error(`${path} is encrypted, or not compressed with deflate`);
    if (isUnsafeName(path)) throw unsafe(`the path ${path} is not allowed`);
    if (files.has(path) || links.has(path)) throw unsafe(`it holds ${path} twice`);

    addFolder(kind === "folder" ? path : posix.dirname(path));
    if (kind === "file") files.add(path);
    if (kind === "link") links.set(path, await targetOf(member, path));
    if (files.size + links.size > MAX_FILES) throw pastLimit("200,000 files");
    if (folders.size > MAX_FILES || ++members > 2 * MAX_FILES) throw pastLimit("200,000 folders");
    if (kind === "file" && path === "manifest.json") {
      if (!member.isSmall) throw pastLimit("4 MiB in manifest.json");
      manifest = await member.read();
    }
  }
  for (const path of folders) {
    if (files.has(path) || links.has(path)) throw unsafe(`${path} is a folder, and also a file or a link`);
  }
  if (manifest) return { files, folders, links, bytes, manifest };
  const nested = [...files].find((path) => /^[^/]+\/manifest\.json$/.test(path));
  throw new Error(
    nested
      ? `its manifest is at ${nested}; pack the folder's contents, not the folder`
      : "it has no manifest.json",
  );
}

/** Windows reads `:` as a stream and drops a trailing dot or space, so `.. ` would lead out. */
function isUnsafeName(path: string): boolean {
  return path.includes("\0") || (process.platform === "win32" && /:|[^/][. ](\/|$)/.test(path));
}

/**
 * A target may climb only at its start, and no higher than the bundle. No link is a parent of any
 * path, so that climb passes real folders, and from there every step stays inside.
 */
async function targetOf(member: ZipMember, path: string): Promise<string> {
  const isShort = member.isSmall && member.entry.uncompressedSize <= MAX_PATH_LENGTH;
  if (!isShort) throw pastLimit("1,024 characters in a path");
  const target = `${await member.read()}`;
  const steps = target.split(/[/\\]/).filter((step) => step !== "." && step !== "");
  const climb = steps.lastIndexOf("..") + 1;
  const climbsFirst = steps.slice(0, climb).every((step) => step === "..");
  const staysInside = climbsFirst && climb < path.split("/").length && !/^([/\\]|[a-z]:|$)/i.test(target);
  if (staysInside && !steps.slice(climb).some(isUnsafeName)) return target;
  throw unsafe(`the link ${path} points to ${target}, which may lie outside the bundle`);
}

function unsafe(reason: string): YardError {
  return new YardError("BUNDLE_UNSAFE", `The bundle was refused: ${printable(reason)}`);
}

function pastLimit(limit: string): YardError {
  return new YardError("LIMIT_EXCEEDED", `The bundle was refused: it unpacks past the limit of ${limit}`);
}
