import { existsSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { errorMessage, type Host, quietly, replaceFile, sha256, yardPaths } from "@mcpyard/core";

/** How many items each shelf keeps. */
const LIMITS = { programs: 100, answers: 1_000 };

type Shelf = keyof typeof LIMITS;

/** The place of an installed package, or of what npm or uv has answered. Asking for it counts as its use. */
export function placeOn(shelf: Shelf, label: string, identity: unknown, host: Host): string {
  const name = label.replace(/\W+/g, "-").replace(/^-/, "").slice(0, 64);
  const folder = join(yardPaths(host).cacheDir, shelf);
  const place = join(folder, `${name}-${sha256(JSON.stringify(identity)).slice(0, 16)}`);
  const stats = statSync(place, { throwIfNoEntry: false });
  // A file's own date says how old the answer is.
  if (stats?.isDirectory()) quietly(() => utimesSync(place, new Date(), new Date()));
  if (!stats) makeRoom(folder, LIMITS[shelf] - 1);
  return place;
}

/** An answer only saves time, so a full disk is no reason to fail. */
export async function keepAnswer(place: string, text: string, { logger }: Host): Promise<void> {
  await replaceFile(place, text).catch((error) => logger.debug(errorMessage(error)));
}

/** Removes what has gone unused the longest. */
function makeRoom(folder: string, most: number): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const items = readdirSync(folder)
    .map((name) => join(folder, name))
    .map((path) => ({ path, usedAt: quietly(() => statSync(path).mtimeMs) ?? 0 }))
    .sort((a, b) => b.usedAt - a.usedAt);
  for (const { path } of items.slice(most))
    if (!existsSync(`${path}.lock`)) quietly(() => rmSync(path, { recursive: true }));
}
