import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sandbox, startProcess } from "@mcpyard/testing";
import { beforeAll, expect, test } from "vitest";
import { copyCheckout, scratchFolder, tool } from "./checkout.mjs";

const scratch = scratchFolder();
const clone = join(scratch, "clone");
beforeAll(() => copyCheckout(clone));

/** Installs the CLI under a new prefix, then adds a published server through npx and calls it. */
async function installAndRunMainJob(name, spec) {
  const prefix = join(scratch, name);
  mkdirSync(prefix);
  await tool(prefix, "npm", "install", "--global", "--prefix", prefix, spec);
  const box = sandbox();
  await tool(
    box.cwd,
    "npm",
    "install",
    "--prefix",
    box.cwd,
    "@modelcontextprotocol/server-filesystem@2026.8.31",
  );
  const file = box.write("files/a.txt", "installed and working\n");
  const options = { cwd: box.cwd, env: { ...box.env, npm_config_offline: "true" }, input: "" };
  const mcpyard = (...args) => startProcess(join(prefix, "bin/mcpyard"), args, options).done;
  await mcpyard(
    "mcp",
    "add",
    "fs",
    "--",
    "npx",
    "-y",
    "@modelcontextprotocol/server-filesystem",
    box.path("files"),
  );
  return mcpyard("call", "fs", "read_text_file", `path=${file}`);
}

const printsTheFile = { code: 0, stdout: "installed and working\n" };

test("the CLI installs from a git URL", async () => {
  expect(await installAndRunMainJob("from-git", `git+file://${clone}`)).toMatchObject(printsTheFile);
});

test("the README's demo goes from a fresh clone to a tool call", async () => {
  expect(await tool(clone, "npm", "run", "demo")).toMatch(/\nHello from a real MCP server\.\n$/);
});

test("the CLI installs from its tarball", async () => {
  const [{ filename }] = JSON.parse(await tool(clone, "npm", "pack", "--json", "--foreground-scripts=false"));
  expect(await installAndRunMainJob("from-tarball", join(clone, filename))).toMatchObject(printsTheFile);
});

test("packing a library that was never built builds it", async () => {
  expect(existsSync(join(clone, "packages/core/dist"))).toBe(false);
  const [{ files }] = JSON.parse(await tool(clone, "npm", "pack", "--json", "--workspace", "packages/core"));
  expect(files.map(({ path }) => path)).toEqual(
    expect.arrayContaining(["LICENSE", "dist/index.js", "dist/index.d.ts"]),
  );
});

test("a release gives every package, and the CLI, one new version", async () => {
  const versionOf = (folder) => JSON.parse(readFileSync(join(clone, folder, "package.json"), "utf8")).version;
  const before = versionOf(".");
  const box = sandbox();
  box.write(join(clone, ".changeset/probe.md"), '---\n"@mcpyard/core": patch\n---\n\nA probe.\n');
  await tool(clone, "npm", "run", "release:version");
  await tool(clone, "npm", "run", "build:cli");
  const { stdout } = await startProcess(join(clone, "dist/mcpyard.cjs"), ["--version"], { env: box.env })
    .done;
  expect(stdout.trim()).not.toBe(before);
  expect([".", "apps/cli", "packages/core", "packages/client"].map(versionOf)).toEqual(
    Array(4).fill(stdout.trim()),
  );
});
