import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { repoRoot } from "./sandbox.mjs";

/** The environment that the test run was started with, for `npm` alone. */
export function npmEnv() {
  const outer = JSON.parse(process.env.MCPYARD_TEST_OUTER_ENV ?? JSON.stringify(process.env));
  // `npm run` exports the checkout's own location, which would send installs there.
  return Object.fromEntries(
    Object.entries(outer).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name)),
  );
}

/** The variables with which `npm` reaches its usual registry from a throwaway home. */
export function networkEnv() {
  const outer = npmEnv();
  const registry = execFileSync("npm", ["config", "get", "registry"], {
    env: outer,
    encoding: "utf8",
  }).trim();
  const network = Object.entries(outer).filter(([name]) =>
    /_proxy$|^NODE_EXTRA_CA_CERTS$|^SSL_CERT_|^NODE_OPTIONS$/i.test(name),
  );
  return { ...Object.fromEntries(network), npm_config_registry: registry };
}

/**
 * Installs `{ package: exactVersion }` once, outside the root lockfile, and returns the folder that
 * holds their `node_modules`.
 */
export function installTools(name, dependencies) {
  const manifest = JSON.stringify({ private: true, dependencies });
  const tools = join(repoRoot, ".cache/tools");
  const folder = join(tools, `${name}-${createHash("sha256").update(manifest).digest("hex").slice(0, 8)}`);
  if (existsSync(folder)) return folder;
  mkdirSync(tools, { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  writeFileSync(join(draft, "package.json"), manifest);
  try {
    execFileSync("npm", ["install", "--prefix", draft, "--no-audit", "--no-fund", "--ignore-scripts"], {
      cwd: draft,
      env: npmEnv(),
      stdio: "pipe",
    });
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another test file may have installed the same set meanwhile.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}
