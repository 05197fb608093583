// From a fresh clone to a real tool call, in a throwaway home folder.
import { execSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const server = join(root, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
if (!existsSync(server)) execSync("npm ci --include=dev --ignore-scripts", { cwd: root, stdio: "inherit" });
execSync("npm run --silent build:cli", { cwd: root, stdio: "inherit" });

const home = realpathSync(mkdtempSync(join(tmpdir(), "mcpyard-demo-")));
const env = { HOME: home, USERPROFILE: home, PATH: process.env.PATH, SystemRoot: process.env.SystemRoot };

function mcpyard(...args) {
  console.log(`\n$ mcpyard ${args.join(" ")}`);
  const cli = join(root, "dist/mcpyard.cjs");
  const { status } = spawnSync(process.execPath, [cli, ...args], { cwd: home, env, stdio: "inherit" });
  if (status !== 0) throw new Error(`mcpyard ${args[0]} failed`);
}

try {
  writeFileSync(join(home, "hello.txt"), "Hello from a real MCP server.\n");
  mcpyard("add", "-s", "project", "fs", "--", "node", server, ".");
  mcpyard("list");
  mcpyard("approve", "fs", "--yes");
  mcpyard("call", "fs", "read_text_file", "path=hello.txt");
} finally {
  rmSync(home, { recursive: true, force: true });
}
