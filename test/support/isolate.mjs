// Runs before every test file, so that even a forgotten option cannot reach the real home folder.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";
import { cleanEnv } from "./sandbox.mjs";

const home = mkdtempSync(join(tmpdir(), "mcpyard-home-"));
// Installing test tools needs the user's own npm settings.
process.env.MCPYARD_TEST_OUTER_ENV ??= JSON.stringify(process.env);
for (const name of Object.keys(process.env)) {
  if (!/^(VITEST|MCPYARD_TEST_|NODE_ENV$|PATH$|TMPDIR$|CI$)/.test(name)) delete process.env[name];
}
Object.assign(process.env, cleanEnv(home));
afterAll(() => rmSync(home, { recursive: true, force: true }));

fc.configureGlobal({ seed: 20260728, numRuns: 200 });
