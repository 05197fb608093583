import { cpSync, existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { sha256, withLock } from "@mcpyard/core";

/**
 * Many servers keep their data beside their code, which `npx` lets them. So each gets a copy of its own to
 * write to. Nothing outside the sandbox ever reads that.
 */
export async function writableCopy(packageFolder: string, copies: string): Promise<string> {
  const copy = join(copies, sha256(packageFolder).slice(0, 16));
  if (existsSync(copy)) return copy;
  await withLock(copy, (scratch) => {
    if (existsSync(copy)) return;
    cpSync(packageFolder, join(scratch, "draft"), { recursive: true, verbatimSymlinks: true });
    renameSync(join(scratch, "draft"), copy);
  });
  return copy;
}
