import { cpSync, existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { withLock } from "@mcpyard/core";

/**
 * Many servers keep their data beside their code, which `npx` lets them. So each gets a copy of its own to
 * write to, which `prepare` sees first. Nothing outside the sandbox ever reads it after that.
 */
export async function makeWritableCopy(
  packageFolder: string,
  copy: string,
  prepare: (draft: string) => Promise<void>,
): Promise<void> {
  if (existsSync(copy)) return;
  await withLock(copy, async (scratch) => {
    if (existsSync(copy)) return;
    const draft = join(scratch, "draft");
    cpSync(packageFolder, draft, { recursive: true, verbatimSymlinks: true });
    await prepare(draft);
    renameSync(draft, copy);
  });
}
