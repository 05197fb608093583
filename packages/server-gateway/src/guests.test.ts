import { readFile } from "node:fs/promises";
import { readLog } from "@mcpyard/audit";
import { modelTools } from "@mcpyard/client/models";
import { sandbox } from "@mcpyard/testing";
import { gatewayOf, onHttp } from "@mcpyard/testing/gateways";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { stub, textOf } from "@mcpyard/testing/upstreams";
import { expect, test } from "vitest";

const ROW = "a row of another caller's";
const OWNERS_BUSINESS = /another caller|private-folder|PRIVATE_VARIABLE|WITHHELD_TOKEN|private-path/;

async function setUp(options) {
  const box = sandbox();
  const mcpServers = {
    crashes: stub(),
    exits: { command: process.execPath, args: ["-e", `console.error("${ROW}"); process.exit(1)`] },
    missing: { command: box.path("private-folder/server") },
    unset: { ...stub(), env: { KEY: "${PRIVATE_VARIABLE}" } },
    helped: { url: "http://127.0.0.1:1/private-path", headersHelper: `echo "${ROW}" >&2; exit 1` },
  };
  const env = { ...box.env, WITHHELD_TOKEN: "not-a-real-token" };
  const gateway = await gatewayOf(box, mcpServers, { defer: true, env, ...options });
  return { box, gateway, names: Object.keys(mcpServers) };
}

/** All that a client can be told of the servers' failures. */
async function failuresToldTo({ client, call }, names) {
  const told = [];
  const note = (answer) =>
    answer.catch((error) => error.message).then((text) => told.push(JSON.stringify(text)));
  await call("crashes__write", { stream: "stderr", line: `${ROW}\n` });
  await note(call("crashes__crash"));
  await note(call("RefreshMcpTools"));
  await note(call("ListMcpResources"));
  for (const name of names.slice(1)) {
    await note(call(`${name}__echo`));
    await note(call("CallMcpTool", { name: `${name}__echo` }));
    await note(call("ReadMcpResource", { server: name, uri: "a://b" }));
    await note(client.getPrompt({ name: `${name}__greet` }));
  }
  return [client.getInstructions(), ...told];
}

test("a caller over HTTP learns that a server failed, and nothing of its stderr or of the machine", async () => {
  const { box, gateway, names } = await setUp();
  const told = await failuresToldTo(await connectClient(CLIENT_KINDS[0], await onHttp(gateway)), names);
  expect(told.filter((text) => OWNERS_BUSINESS.test(text))).toEqual([]);
  expect(told[0]).toContain('"missing" is down: The server cannot be used (COMMAND_NOT_FOUND)');
  expect(told[1]).toMatch(/exited with code 3.*may have run/);
  const records = await readLog(box.host);
  expect(records.find(({ server, stderr }) => server === "exits" && stderr).stderr).toBe(ROW);
});

test("the owner's own client is told all of that", async () => {
  const { gateway, names } = await setUp({ soleClient: true });
  const told = (await failuresToldTo(await connectClient(CLIENT_KINDS[0], gateway), names)).join("\n");
  for (const text of [ROW, "private-folder", "PRIVATE_VARIABLE", "WITHHELD_TOKEN"])
    expect(told).toContain(text);
});

test("a step's own words reach a caller over HTTP, but not the path in a system error", async () => {
  const { box, gateway } = await setUp({ only: ["crashes"], defer: false });
  gateway.yard.use(async (call) => {
    if (call.arguments.text === "read") await readFile(box.path("private-folder/quota"));
    throw new Error("Your quota is spent");
  });
  const { call } = await connectClient(CLIENT_KINDS[0], await onHttp(gateway));
  const told = async (text) => textOf(await call("crashes__echo", { text }));
  expect(await told("read")).toBe("The request failed on the gateway's machine (ENOENT)");
  expect(await told("other")).toBe("Your quota is spent");
});

test("a bridge over HTTP fails its listing without the server's stderr", async () => {
  const { gateway } = await setUp({ only: ["exits"], prefix: false, defer: false });
  const { client } = await connectClient(CLIENT_KINDS[0], await onHttp(gateway));
  const { message } = await client.listTools().catch((error) => error);
  expect(message).toContain("exited with code 1");
  expect(message).not.toMatch(OWNERS_BUSINESS);
});

test.each([
  [undefined, true],
  ["ann", false],
])("a host's model that calls for %s is told of stderr: %s", async (caller, isTold) => {
  const { gateway } = await setUp({ only: ["crashes"], autoReconnect: true });
  const tools = await modelTools(gateway.yard, { call: { caller } });
  const call = (name, args) => tools.find((tool) => tool.name.endsWith(name)).handler(args);
  await call("__write", { stream: "stderr", line: `${ROW}\n` });
  const text = textOf(await call("__crash"));
  expect([text.includes("exited with code 3"), text.includes(ROW)]).toEqual([true, isTold]);
});
