import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Script } from "node:vm";
import { quietly, resolveHost, yardPaths } from "@mcpyard/core";

const WARM_UP_MS = 1_000;
const KEEP_OTHER_BUILDS_MS = 7 * 24 * 3_600_000;

export type Compile = (chunk: string, source: string, filename: string) => Script;

/**
 * Compiles chunks with what V8 kept from the last run of this command. V8 keeps only the functions
 * that ran, so each command has a file of its own. A cache that fails only costs time.
 */
export function cachingCompiler(command: string): Compile {
  const folder = process.env.MCPYARD_NO_CODE_CACHE ? undefined : quietly(privateFolder);
  if (!folder) return (_chunk, source, filename) => new Script(source, { filename });
  const file = join(folder, command);
  const cached = quietly(() => unpack(readFileSync(file))) ?? new Map<string, Buffer>();
  const scripts = new Map<string, Script>();
  let isStale = false;

  function save(): void {
    if (!isStale) return;
    isStale = false;
    for (const [chunk, script] of scripts) cached.set(chunk, script.createCachedData());
    const draft = `${file}.${process.pid}`;
    quietly(() => {
      // Flushed, because V8 trusts what it reads and a torn file would crash every start.
      writeFileSync(draft, pack(cached), { mode: 0o600, flush: true });
      renameSync(draft, file);
      removeOtherBuilds(dirname(file));
    });
    quietly(() => rmSync(draft, { force: true }));
  }
  process.on("exit", save);

  return (chunk, source, filename) => {
    const script = new Script(source, { filename, cachedData: cached.get(chunk) });
    scripts.set(chunk, script);
    if (script.cachedDataRejected !== false && !isStale) {
      isStale = true;
      // Servers are often killed, so they cannot wait for the exit.
      setTimeout(save, WARM_UP_MS).unref();
    }
    return script;
  };
}

/** A line of JSON with each chunk's name and size, then their bytes. */
function pack(chunks: Map<string, Buffer>): Buffer {
  const index = JSON.stringify(Array.from(chunks, ([chunk, data]) => [chunk, data.length]));
  return Buffer.concat([Buffer.from(`${index}\n`), ...chunks.values()]);
}

function unpack(packed: Buffer): Map<string, Buffer> | undefined {
  let offset = packed.indexOf("\n") + 1;
  const chunks = new Map<string, Buffer>();
  for (const [chunk, size] of JSON.parse(packed.toString("utf8", 0, offset))) {
    chunks.set(chunk, packed.subarray(offset, offset + size));
    offset += size;
  }
  return offset === packed.length ? chunks : undefined;
}

/** The folder for this build and this Node, if the user alone can write to it. */
function privateFolder(): string | undefined {
  const cacheDir = process.env.MCPYARD_CODE_CACHE_DIR || yardPaths(resolveHost()).cacheDir;
  const folder = resolve(cacheDir, "code", `${BUILD_ID}-${process.version}-${process.arch}`);
  const user = process.getuid?.();
  // Under sudo with another user's HOME, new folders would lock that user out of their own cache.
  if (user === 0 && quietly(() => lstatSync(resolveHost().home).uid)) return undefined;
  const isPrivate = [cacheDir, dirname(folder), folder].every((level) => {
    const stats = lstatSync(level, { throwIfNoEntry: false });
    if (!stats) mkdirSync(level, { recursive: true, mode: 0o700 });
    const { uid, mode } = stats ?? lstatSync(level);
    return user === undefined || (uid === user && (mode & 0o022) === 0);
  });
  return isPrivate ? folder : undefined;
}

function removeOtherBuilds(current: string): void {
  for (const name of readdirSync(dirname(current))) {
    const folder = join(dirname(current), name);
    if (Date.now() - lstatSync(folder).mtimeMs > KEEP_OTHER_BUILDS_MS)
      rmSync(folder, { recursive: true, force: true });
  }
}
