import { readdirSync } from "node:fs";
import { createAgentTools } from "@mcpyard/agent-tools";
import { signIn } from "@mcpyard/client/auth";
import { describeRemedy, explainError, resolveHost } from "@mcpyard/core";
import { diagnose } from "@mcpyard/doctor";
import { planLaunch } from "@mcpyard/launcher";
import { saveServer } from "@mcpyard/manage";
import { createGeneralServer } from "@mcpyard/server-general";
import { sandbox } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { atTheBrowser } from "@mcpyard/testing/oauth-mock";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { mockHttp, yardOf } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";
import { CLI_APP } from "../apps/cli/src/app.js";

const app = { name: "acme", version: "4.2.0", command: "acme mcp" };

test("a host has its own folders and name, and none of the user's other servers", async () => {
  const [box, mock, provider] = [sandbox(), await mockHttp(), await oauthMock()];
  box.write("~/.claude.json", { mcpServers: { claudes: mock.entry } });
  const host = { ...box.host, app };
  await saveServer("db", mock.entry, { ...host, scope: "user" });
  await saveServer("corp", { url: provider.url }, { ...host, scope: "user" });
  const yard = await yardOf(box, undefined, { app });
  await yard.callTool("mcp__db__echo");
  await signIn(yard.connection("corp").server, { ...host, ...atTheBrowser });
  await yard.close();
  expect(yard.connections().map(({ name }) => name)).toEqual(["db", "corp"]);
  expect(mock.requests.find(({ method }) => method === "initialize").params.clientInfo).toEqual({
    name: "acme",
    version: "4.2.0",
  });
  expect(JSON.stringify(provider.calls)).toMatch(/client_name\W+acme/);
  expect(JSON.stringify(provider.calls)).not.toContain("mcpyard");
  expect(
    readdirSync(box.home, { recursive: true })
      .filter((path) => /(acme|mcpyard)$/.test(path))
      .sort(),
  ).toEqual([".cache/acme", ".config/acme", ".local/state/acme"]);
  expect(
    (await yardOf(box, undefined, { app, syncFromClaude: true })).findConnection("claudes"),
  ).toBeDefined();
  const { client } = await connectClient("SDK 1.x", createGeneralServer(host));
  expect(client.getServerVersion()).toEqual({ name: "acme", version: "4.2.0" });
});

test("a remedy is data, and each face words it with the host's command", async () => {
  const box = sandbox();
  box.write(".mcp.json", { mcpServers: { "-a b": { command: "x" } } });
  const yard = await yardOf(box, undefined, { app });
  const error = await yard.listTools({ server: "-a b" }).catch((thrown) => thrown);
  expect(error).toMatchObject({
    code: "SERVER_PENDING",
    remedy: { action: "approve", server: "-a b" },
    hint: "Review and approve it.",
  });
  const config = createAgentTools(yard).find(({ name }) => name === "McpConfig");
  const texts = [
    explainError(error, app),
    (await config.handler({ action: "enable", name: "-a b" })).content[0].text,
    (await diagnose({ ...box.host, app })).findings[0].fix,
    (await planLaunch("claude", { ...box.host, app, mcpyardCommand: ["acme"] })).warnings[0],
  ];
  expect(texts).toEqual(texts.map(() => expect.stringContaining("acme mcp approve -- '-a b'")));
});

test.each([
  [
    { action: "set", option: "ifExists", value: "replace", goal: "replace it" },
    'To replace it, use `ifExists: "replace"`.',
    "To replace it, use --force.",
  ],
  [
    { action: "disable", server: "a", options: { everywhere: true } },
    "Turn it off.",
    "Turn it off with: mcpyard disable --everywhere a",
  ],
])("only the CLI words %j with a flag", (remedy, forHost, forCli) => {
  expect([describeRemedy(remedy, app), describeRemedy(remedy, CLI_APP)]).toEqual([forHost, forCli]);
});

test.each(["", "..", "a/b", undefined])(
  "an app cannot be named %j, which is no folder of its own",
  (name) => {
    expect(() => resolveHost({ app: { name, version: "1" } })).toThrow(
      expect.objectContaining({ code: "OPTION_INVALID" }),
    );
  },
);
