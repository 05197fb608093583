// The launcher decides by what it knows of a server before that starts. It must be what is then served.
import { harnessDescription, planLaunch } from "@mcpyard/launcher";
import { gatewayDescription } from "@mcpyard/server-gateway/description";
import { generalDescription } from "@mcpyard/server-general/description";
import { commandLine } from "@mcpyard/server-kit/description";
import { skillsDescription } from "@mcpyard/server-skills/description";
import { cliPath, sandbox } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { mockHttp, toolNamed, yardOf } from "@mcpyard/testing/yards";
import { describe, expect, test } from "vitest";

const start = (box, args) =>
  connectClient("SDK 1.x", {
    command: process.execPath,
    args: [cliPath, ...args],
    cwd: box.cwd,
    env: box.env,
  });

test.each([
  [skillsDescription, { skillDir: ["a", "-b"] }],
  [generalDescription, {}],
  [gatewayDescription, {}],
  [gatewayDescription, { defer: true, maxNameLength: 40 }],
  [harnessDescription, { maxDepth: 2, notifyOnComplete: false }],
])("$0.command takes the flags $1, and serves the tools that it describes", async (description, values) => {
  const { client } = await start(sandbox(), commandLine(description, values));
  const { tools } = await client.listTools();
  // It only reads, but what it reads is other servers', so the launcher must not approve it in advance.
  const isOwnReading = ({ name, annotations }) =>
    Boolean(annotations?.readOnlyHint) && name !== "CallReadOnlyMcpTool";
  const named = (readOnly) =>
    tools.flatMap((tool) => (isOwnReading(tool) === readOnly ? tool.name : [])).sort();
  const { readOnly, other } = description.tools(values);
  expect([named(true), named(false)]).toEqual([readOnly.toSorted(), other.toSorted()]);
});

describe.each(["codex", "claude-code"])("what %s is given in advance", (provider) => {
  const LONG = `get_${"long_".repeat(12)}row`;
  test.each([
    ["db", "db__get*", ["get_row", "get.row", LONG]],
    ["db", "db__get_row", ["get_row", "get.row"]],
    ["db", "db__*row", ["get_row", "get.row", LONG]],
    ["my.db", "my_db__get*", ["get_row", "get.row", LONG]],
    ["a-server-with-quite-a-long-name", "a-server-with-quite-a-long-name__get_long*", [LONG]],
  ])("for %s and %s is served, and is no other tool", async (server, pattern, wanted) => {
    const [box, mock] = [
      sandbox(),
      await mockHttp(["get_row", "get.row", LONG, "drop"].map((name) => toolNamed(name))),
    ];
    const rival = await mockHttp([toolNamed("other_row")]);
    const yard = await yardOf(box, { [server]: mock.entry, db__get: rival.entry });
    await yard.listTools().finally(() => yard.close());
    const profiles = [{ id: "p", provider, allowTools: [pattern], mcp: { gateway: { defer: true } } }];
    const plan = await planLaunch("p", { ...box.host, profiles, mcpyardCommand: ["mcpyard"] });
    const { entry, allow } = plan.servers.find(({ name }) => name === "yard");
    const gateway = await start(
      box,
      entry.args.filter((arg) => arg !== "--defer"),
    );
    const served = (await gateway.client.listTools()).tools.map(({ name }) => name);
    const approved = allow
      .filter((glob) => glob !== "SearchMcpTools")
      .flatMap((glob) => {
        const matched = served.filter((name) =>
          new RegExp(`^${glob.replaceAll("*", provider === "codex" ? "[*]" : ".*")}$`).test(name),
        );
        if (!glob.includes("*")) expect(matched, glob).toEqual([glob]);
        return matched.filter((name) => name.includes("__"));
      });
    const answers = await Promise.all(
      approved.map(async (name) => (await gateway.call(name)).content[0].text),
    );
    expect(answers.sort()).toEqual(wanted.map((tool) => `called ${tool}`).sort());
  });
});
