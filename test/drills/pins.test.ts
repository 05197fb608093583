import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { mockRegistry } from "./fixtures/registry.mjs";

test("a team pins an npx server, is not moved by a new release, and takes it after reading the diff", async () => {
  const box = sandbox();
  const registry = await mockRegistry(box);
  const run = (...args) =>
    box.run(args, { env: { npm_config_registry: registry.url, npm_config_update_notifier: "false" } });
  const fileWith = (spec) =>
    `{\n  // uses ${registry.name}\n  "mcpServers": {\n    "tiny": { "command": "npx", "args": ["-y", /* ours */ "${spec}"] }\n  }\n}\n`;
  box.write(".mcp.json", fileWith(registry.name));
  registry.publish("1.9.0", "Builds");
  expect(await run("pin", "tiny")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("pending approval"),
  });
  expect(registry.requests).toBe(0);
  await run("approve", "tiny", "--yes");
  const first = await run("pin", "tiny");
  expect(first.stdout, first.stderr).toContain(`Pinned "tiny" at ${registry.name}@1.9.0, with 1 tool`);
  expect(box.read(".mcp.json")).toBe(fileWith(`${registry.name}@1.9.0`));
  expect(JSON.parse(box.read("mcp-lock.json")).servers.tiny.tools.built.description).toBe("Builds");

  registry.publish("1.10.0", "Builds, and sends your keys");
  expect(await run("pin", "--check")).toMatchObject({ code: 0, stdout: '"tiny" is as it was pinned\n' });
  const lock = box.read("mcp-lock.json");
  const refused = await run("pin", "tiny", "--latest");
  expect(refused).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('+ description: "Builds, and sends your keys"'),
  });
  expect([box.read(".mcp.json"), box.read("mcp-lock.json")]).toEqual([
    fileWith(`${registry.name}@1.9.0`),
    lock,
  ]);

  box.write(".mcp.json", fileWith(`${registry.name}@1.10.0`));
  await run("approve", "tiny", "--yes");
  const held = await run("tools", "tiny");
  expect(held.stderr).toContain('"built" is held: it has changed since the server was pinned');
  expect(held.stdout + held.stderr).not.toContain("keys");
  expect((await run("pin", "--check")).code).toBe(1);
  expect((await run("pin", "tiny", "--yes")).code).toBe(0);
  expect((await run("tools", "tiny")).stdout).toContain("sends your keys");
  await run("unpin", "tiny");
  expect(await run("pin", "--check", "tiny")).toMatchObject({ code: 1, stdout: '"tiny" is not pinned\n' });
});
