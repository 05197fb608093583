import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { repoRoot, startProcess } from "@mcpyard/testing";
import { npmEnv } from "@mcpyard/testing/install-tools";
import { afterAll } from "vitest";

/** A folder outside the checkout that lasts until the file's tests end. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "mcpyard-install-")));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a build tool with the user's npm settings and resolves to its stdout. */
export async function tool(cwd, command, ...args) {
  const env = { ...npmEnv(), npm_config_prefer_offline: "true", npm_config_audit: "false" };
  // The checkout's own tools must not stand in for ones that an install forgot.
  env.PATH = env.PATH.split(":")
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(":");
  const { code, stdout, stderr } = await startProcess(command, args, { cwd, env, input: "" }).done;
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} exited with ${code}\n${stdout}\n${stderr}`);
  return stdout;
}

/** Makes `folder` a git repository of the working tree, as a new user would clone it. */
export async function copyCheckout(folder) {
  const files = await tool(repoRoot, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0")) {
    if (file && existsSync(join(repoRoot, file))) cpSync(join(repoRoot, file), join(folder, file));
  }
  await tool(folder, "git", "init", "--initial-branch=main");
  await tool(folder, "git", "add", ".");
  await tool(
    folder,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.invalid",
    "commit",
    "-m",
    "Copy",
  );
}
