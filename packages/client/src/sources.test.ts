import { sandbox } from "@mcpyard/testing";
import { mockHttp, yardOf } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";

test("a mistake in a host's own entry is named, and one in a plugin's spares the others", async () => {
  const mcpServers = { fs: { comand: "node" }, good: (await mockHttp()).entry };
  const open = (more) => yardOf(sandbox(), undefined, { sources: [{ name: "acme", mcpServers, ...more }] });
  await expect(open()).rejects.toMatchObject({
    code: "SERVER_INVALID",
    message: '"fs" cannot be used: acme: needs a "command" or a "url"; is "comand" misspelt?',
  });
  const yard = await open({ skipInvalid: true });
  expect((await yard.listTools()).map(({ name }) => name)).toEqual(["mcp__good__echo"]);
  expect(() => yard.connection("fs")).toThrow('is "comand" misspelt?');
});

test.each([
  [{ sources: { name: "acme", mcpServers: {} } }, "`sources` must be a list"],
  [{ sources: [{ name: "acme", servers: {} }] }, "{ name, mcpServers"],
  [{ sources: [{ fs: { command: "node" } }] }, "{ name, mcpServers"],
  [{ scopes: "host" }, "`scopes` must be a list"],
  [{ scopes: ["users"] }, '"users" is not a scope'],
  [{ mcpConfig: "mcp.json" }, "`mcpConfig` must be a list"],
])("%j is refused", async (options, message) => {
  await expect(yardOf(sandbox(), undefined, options)).rejects.toMatchObject({
    code: "OPTION_INVALID",
    message: expect.stringContaining(message),
  });
});
