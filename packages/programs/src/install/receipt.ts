// A receipt is written last, so a folder that has one was installed whole. It lists the code, to tell damage by.
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quietly, readTextFile } from "@mcpyard/core";

const RECEIPT = ".receipt.json";
const BINS = "node_modules/.bin/";
const DOUBT = ".doubted";
/** Other files may be a server's data, which it is free to change. */
const CODE = /(\.([cm]?js|node|wasm|py|so)|^package\.json)$/;
/** Looking at every file would take longer than many servers take to start. */
const MOST_LOOKED_AT = 250;

export interface Receipt {
  /** Sizes by path, with the files that matter most first. */
  readonly files: [path: string, size: number][];
  /** Where its packages came from, as npm's settings. Unknown if another program installed it. */
  readonly registries?: Record<string, string> | undefined;
}

export function readReceipt(folder: string): Receipt | undefined {
  const receipt = quietly(() => JSON.parse(readTextFile(join(folder, RECEIPT)) ?? ""));
  return Array.isArray(receipt?.files) && receipt.files.every(Array.isArray) ? receipt : undefined;
}

/** `main` is the folder, within `folder`, of the package that was asked for. */
export function writeReceipt(folder: string, main: string, registries?: Receipt["registries"]): void {
  const rank = (path: string) =>
    path.endsWith("/package.json") || path.startsWith(BINS) ? 0 : path.startsWith(main) ? 1 : 2;
  const files = codeIn(folder, "")
    .filter((path) => path.includes("/"))
    .sort((a, b) => rank(a) - rank(b))
    .map((path) => [path, sizeOf(folder, path)]);
  replace(join(folder, RECEIPT), JSON.stringify({ registries, files }));
}

/** Whether no file is gone or cut short. Once its program has failed, every one is looked at. */
export function isIntact(folder: string, { files }: Receipt): boolean {
  const isDoubted = existsSync(join(folder, DOUBT));
  const looked = isDoubted ? files : files.slice(0, MOST_LOOKED_AT);
  if (looked.some(([path, size]) => sizeOf(folder, path) < size)) return false;
  if (isDoubted) rmSync(join(folder, DOUBT), { force: true });
  return true;
}

export function doubt(folder: string): void {
  quietly(() => replace(join(folder, DOUBT), ""));
}

function sizeOf(folder: string, path: string): number {
  return quietly(() => statSync(`${folder}/${path}`).size) ?? -1;
}

function codeIn(folder: string, within: string): string[] {
  return readdirSync(join(folder, within), { withFileTypes: true }).flatMap((entry) => {
    if (entry.isDirectory()) return codeIn(folder, `${within}${entry.name}/`);
    return (entry.isFile() && CODE.test(entry.name)) || within === BINS ? [within + entry.name] : [];
  });
}

/** A confined install script may have left a link in its place. */
function replace(file: string, text: string): void {
  rmSync(file, { force: true, recursive: true });
  writeFileSync(file, text, { flag: "wx" });
}
