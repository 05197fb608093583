import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { installTools } from "@mcpyard/testing/install-tools";
import { loopbackOnly } from "@mcpyard/testing/system";

const PACKAGES = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@openai/codex": "0.177.4",
  "opencode-ai": "1.19.5",
};

/** They put the platform's binary in place, and work offline. */
const POSTINSTALL = ["@anthropic-ai/claude-code/install.cjs", "opencode-ai/postinstall.mjs"];

export const AGENTS = ["claude", "codex", "opencode"];

/** Installs the pinned agent CLIs once. Returns a folder that holds those three programs and no other. */
export function installAgents() {
  const tools = installTools("agents", PACKAGES);
  const bin = join(tools, "bin");
  if (existsSync(bin)) return bin;
  const draft = mkdtempSync(`${bin}-`);
  try {
    const home = join(draft, "home");
    mkdirSync(home);
    for (const script of POSTINSTALL) {
      const env = { HOME: home, PATH: "/usr/sbin:/usr/bin:/sbin:/bin" };
      execFileSync(...loopbackOnly(process.execPath, [join(tools, "node_modules", script)]), {
        cwd: home,
        env,
      });
    }
    rmSync(home, { recursive: true });
    for (const agent of AGENTS) symlinkSync(`../node_modules/.bin/${agent}`, join(draft, agent));
    renameSync(draft, bin);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another test file may have finished the same work meanwhile.
    if (!existsSync(bin)) throw error;
  }
  return bin;
}
