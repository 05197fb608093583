import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { requestReconnect } from "@mcpyard/client";
import { cliPath, createSandbox, hasPrograms, isRunning, sandbox } from "@mcpyard/testing";
import { bundleOf } from "@mcpyard/testing/bundles";
import { relayedTools } from "@mcpyard/testing/gateways";
import { CLIENT_KINDS, connectClient } from "@mcpyard/testing/mcp-clients";
import { onStdio, startOnHttp } from "@mcpyard/testing/serving";
import { everything, filesystem, pidsIn, stub, textOf } from "@mcpyard/testing/upstreams";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ListRootsRequestSchema, ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";

const [OLD, , NEW] = CLIENT_KINDS;

/** The command lines of a process's children, without the shell that ends them when it dies. */
function serversOf(pid) {
  const rows = execFileSync("ps", ["-Ao", "ppid=,args="], { encoding: "utf8" }).split("\n");
  return rows.filter((row) => Number.parseInt(row, 10) === pid && !row.includes("/bin/sh -c"));
}

test.runIf(hasPrograms("ps"))(
  "ten cached servers are listed with none started, and twenty calls at once start one",
  async () => {
    const box = sandbox();
    const names = Array.from({ length: 10 }, (_, index) => `fs${index}`);
    for (const name of names) box.write(`${name}/a.txt`, `in ${name}`);
    box.write(box.userConfig, {
      mcpServers: Object.fromEntries(names.map((name) => [name, filesystem(box.path(name))])),
    });
    const known = JSON.parse((await box.run(["tools", "--json"])).stdout);

    const client = await connectClient(OLD, onStdio(box, ["gateway"]));
    const { pid } = client.client.transport;
    expect(await relayedTools(client)).toEqual(known.map(({ server, tool }) => `${server}__${tool}`));
    await Promise.all([client.client.listResources(), client.client.listPrompts()]);
    expect([known.length > 100, serversOf(pid)]).toEqual([true, []]);

    const calls = Array.from({ length: 20 }, () =>
      client.call("fs7__read_text_file", { path: box.path("fs7/a.txt") }),
    );
    expect((await Promise.all(calls)).map(textOf)).toEqual(Array(20).fill("in fs7"));
    expect(serversOf(pid)).toEqual([expect.stringContaining("fs7")]);
  },
);

describe("server-everything behaves as it does for a direct client", () => {
  const capabilities = { elicitation: { form: {}, url: {} }, roots: {} };
  const onElicit = ({ mode }) => (mode === "url" ? { action: "accept" } : { action: "decline" });
  const ARGUMENTS = {
    echo: { message: "é\u2028😀" },
    "get-annotated-message": { messageType: "error", includeImage: true },
    "get-structured-content": { location: "Chicago" },
    "get-sum": { a: 1, b: "not a number" },
    "gzip-file-as-resource": { data: "data:text/plain,hello" },
    "trigger-long-running-operation": { duration: 0.03, steps: 3 },
    "trigger-url-elicitation": { url: "https://example.invalid/", elicitationId: "e1" },
    "simulate-research-query": { topic: "t" },
  };
  const PROMPT_ARGUMENTS = {
    city: "Oslo",
    department: "Sales",
    name: "Eve",
    resourceType: "Text",
    resourceId: "2",
  };

  /** Everything that a client can see of the server, with the prefix, times and the connection's own fields left out. */
  async function survey(client, prefix, isV1) {
    const request = (method, params, options?) =>
      (isV1
        ? client.request({ method, params }, ResultSchema, options)
        : client.request({ method, params }, options)
      ).catch(({ code }) => ({ code }));
    const ours = (items) =>
      items.flatMap((item) =>
        item.name.startsWith(prefix) ? { ...item, name: item.name.slice(prefix.length) } : [],
      );
    // A shared gateway offers sampling, for whichever of its clients may have it.
    const tools = ours((await client.listTools()).tools).filter(({ name }) => !name.includes("sampling"));
    const prompts = ours((await client.listPrompts()).prompts);
    const seen = { tools, prompts };
    for (const { name } of tools) {
      const params = { name: prefix + name, arguments: ARGUMENTS[name] ?? {} };
      seen[name] = await request("tools/call", params);
      if (name.startsWith("toggle")) seen[`${name} off`] = await request("tools/call", params);
    }
    seen["get-env"] = JSON.parse(textOf(seen["get-env"])).HOME;
    const stop = new AbortController();
    const progress = [];
    const onprogress = (step) => progress.push(step) === 2 && stop.abort();
    const endless = {
      name: `${prefix}trigger-long-running-operation`,
      arguments: { duration: 30, steps: 3_000 },
    };
    seen.cancelled = "code" in (await request("tools/call", endless, { signal: stop.signal, onprogress }));
    seen.progress = progress.slice(0, 2);
    for (const { name } of prompts)
      seen[name] = await request("prompts/get", { name: prefix + name, arguments: PROMPT_ARGUMENTS });
    await vi.waitUntil(
      async () => (await client.listResources()).resources.at(-1).uri.includes("/session/"),
      20_000,
    );
    seen.resources = (await client.listResources()).resources;
    seen.templates = (await client.listResourceTemplates()).resourceTemplates;
    const uris = [
      ...seen.resources.map(({ uri }) => uri),
      "demo://resource/dynamic/text/3",
      "demo://resource/missing",
    ];
    for (const uri of uris) seen[uri] = await request("resources/read", { uri });
    seen.completions = [
      await request("completion/complete", {
        ref: { type: "ref/prompt", name: `${prefix}completable-prompt` },
        argument: { name: "name", value: "" },
        context: { arguments: { department: "Sales" } },
      }),
      await request("completion/complete", {
        ref: { type: "ref/resource", uri: seen.templates[0].uriTemplate },
        argument: { name: "resourceId", value: "1" },
      }),
    ];
    // A client that asks for no task is refused directly, and here it is served.
    delete seen["simulate-research-query"];
    const ofTheConnection = (key, value) =>
      ["ttlMs", "cacheScope", "execution"].includes(key) || value?.["io.modelcontextprotocol/serverInfo"]
        ? undefined
        : value;
    return JSON.parse(
      JSON.stringify(seen, ofTheConnection)
        .replace(/\d+:\d\d:\d\d/g, "TIME")
        .replace(/TIME.[AP]M/g, "TIME"),
    );
  }

  let box;
  let direct;
  const listRoots = () => ({ roots: [{ uri: `file://${box.cwd}`, name: "project" }] });
  beforeAll(async () => {
    box = createSandbox();
    box.write(box.userConfig, { mcpServers: { ev: everything() } });
    const client = new Client({ name: "direct", version: "1.0.0" }, { capabilities });
    client.setRequestHandler("elicitation/create", ({ params }) => onElicit(params));
    client.setRequestHandler("roots/list", listRoots);
    await client.connect(new StdioClientTransport({ ...everything(), env: box.env, stderr: "ignore" }));
    direct = await survey(client, "", false);
    await client.close();
  });
  afterAll(() => box.dispose());

  test("the survey itself covers what it should", () => {
    expect(direct.tools.length).toBeGreaterThanOrEqual(16);
    expect([direct.progress.length, direct.completions[0].completion.values.length > 0]).toEqual([2, true]);
    expect(direct.cancelled).toBe(true);
    expect(textOf(direct["trigger-elicitation-request"])).toContain("declined");
    expect(direct[direct.resources.at(-1).uri].contents[0].blob).toBe(gzipSync("hello").toString("base64"));
  });

  test.each(
    [OLD, NEW].flatMap((kind) => [
      [kind, "stdio"],
      [kind, "http"],
    ]),
  )("%s on %s", async (kind, transport) => {
    // A gateway each, since after one client's cancelled call this server's questions could be for two.
    const target =
      transport === "http"
        ? (await startOnHttp(box, ["gateway", "--no-auth"])).url
        : onStdio(box, ["gateway"]);
    let answer;
    const { client, call, subscribe, notifications } = await connectClient(kind, target, {
      capabilities,
      onElicit: (params) => answer(params),
    });
    client.setRequestHandler(kind === OLD ? ListRootsRequestSchema : "roots/list", listRoots);
    await subscribe([direct.resources[0].uri]);
    answer = () => ({ action: "accept", content: { name: "Ann" } });
    expect(JSON.stringify(await call("ev__trigger-elicitation-request"))).toContain("Name: Ann");

    answer = onElicit;
    expect(await survey(client, "ev__", kind === OLD)).toEqual(direct);
    await expect
      .poll(() => notifications.map(({ params }) => params?.uri))
      .toContain(direct.resources[0].uri);
    const simulated = notifications.filter(({ params }) => /level.message/.test(params?.data));
    expect(simulated.length > 0).toBe(kind === OLD);
  });
});

describe("its life", () => {
  test.each(["end of input", "SIGTERM", "SIGKILL"])("after %s, no child is left", async (ending) => {
    const box = sandbox();
    const { command, args } = stub({ stubborn: true, pids: box.path("pids") });
    box.write(box.userConfig, {
      mcpServers: { s: { command: "sh", args: ["-c", '"$@"; true', "sh", command, ...args] } },
    });
    const { child, done } = box.start(["gateway"]);
    child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n');
    await expect.poll(() => box.exists("~/.cache/mcpyard/catalogues")).toBe(true);
    if (ending === "end of input") child.stdin.end();
    else child.kill(ending);
    expect(await done).toMatchObject({ stderr: "", code: ending === "SIGKILL" ? null : 0 });
    await expect.poll(() => pidsIn(box.path("pids")).map(isRunning)).toEqual([false]);
  });

  test("commands and reconnects from other processes reach it", async () => {
    const box = sandbox();
    const client = await connectClient(OLD, onStdio(box, ["gateway"]));
    const { command, args } = stub();
    await box.run(["add", "s", "--", command, ...args]);
    await expect
      .poll(() => client.notifications.map(({ method }) => method))
      .toContain("notifications/tools/list_changed");
    const pid = async () => Number(textOf(await client.call("s__pid")));
    const first = await pid();
    await requestReconnect("s", box.host);
    await expect.poll(() => isRunning(first)).toBe(false);
    const second = await pid();
    await box.run(["disable", "s"]);
    await expect.poll(async () => [await relayedTools(client), isRunning(second)]).toEqual([[], false]);
  });

  test("it never serves itself, by whatever name a synced config knows it", async () => {
    const box = sandbox();
    const wrapper = box.write(
      "~/wrapper",
      `#!/bin/sh\necho $$ >> wrapped\nexec '${process.execPath}' '${cliPath}' gateway\n`,
      { mode: 0o755 },
    );
    const mcpServers = {
      byName: { command: "mcpyard", args: ["mcp", "gateway", "--defer"] },
      byNpx: { command: "sh", args: ["-c", "touch ran || npx -y mcpyard@latest gateway"] },
      byPath: { command: process.execPath, args: [cliPath, "gateway"] },
      byWrapper: { command: wrapper },
      s: stub({ pids: box.path("pids") }),
    };
    box.write("~/.claude.json", { mcpServers });
    const client = await connectClient(OLD, onStdio(box, ["gateway"]));
    expect(new Set((await relayedTools(client)).map((name) => name.split("__")[0]))).toEqual(new Set(["s"]));
    const { servers } = (await client.call("McpConfig", { action: "list" })).structuredContent;
    expect(servers.map(({ connection }) => connection)).toEqual([
      undefined,
      undefined,
      undefined,
      "failed",
      "connected",
    ]);
    expect([box.exists("ran"), pidsIn(box.path("wrapped")).length, pidsIn(box.path("pids")).length]).toEqual([
      false,
      1,
      1,
    ]);
  });

  test("a bundle that an agent removes is deleted", async () => {
    const box = sandbox();
    writeFileSync(box.path("demo.mcpb"), await bundleOf());
    await box.run(["add-mcpb", "demo.mcpb"]);
    const installed = () =>
      readdirSync(box.path("~/.local/share/mcpyard/bundles"), { recursive: true }).filter((path) =>
        path.endsWith("server.js"),
      );
    expect(installed()).toHaveLength(1);
    const client = await connectClient(OLD, onStdio(box, ["gateway", "--permission-mode", "allow"]));
    const { structuredContent } = await client.call("McpConfig", { action: "remove", name: "demo" });
    expect([structuredContent.state, installed()]).toEqual(["removed", []]);
  });

  test("flags that cannot work are refused before anything starts", async () => {
    const box = sandbox();
    box.write(box.userConfig, { mcpServers: { files: stub({ pids: box.path("pids") }) } });
    const lines = [
      "--no-prefix",
      "--permission-mode yolo",
      "--only fiels",
      "--transport http --listen 127.0.0.1:0",
    ];
    const results = await Promise.all(lines.map((line) => box.run(["gateway", ...line.split(" ")])));
    expect(results.map(({ code, stderr }) => [code, stderr])).toEqual([
      [2, expect.stringContaining("exactly one name in --only")],
      [2, expect.stringContaining("default, allow, deny")],
      [1, expect.stringContaining('Did you mean "files"?')],
      [1, expect.stringContaining("needs a token")],
    ]);
    expect(box.exists("pids")).toBe(false);
  });
});
