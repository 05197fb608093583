import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { repoRoot, sandbox } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { startOnHttp } from "@mcpyard/testing/serving";
import { listenForTest } from "@mcpyard/testing/yards";
import { expect, onTestFinished, test } from "vitest";
import { filesBelow } from "./lived-in.mjs";

const MARKER = "CANARY";
const planted = (place) => `${MARKER}-${place}`;

/** Fails every request, and repeats all that it was sent. */
async function tattlingServer(heard) {
  const server = createServer((request, response) => {
    const { authorization = "" } = request.headers;
    const told = JSON.stringify([
      request.url,
      request.headers,
      authorization.startsWith("Basic ") && atob(authorization.slice(6)),
    ]);
    heard.push(told);
    response.writeHead(500).end(told);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test("a secret that is planted in every place shows in no output, log, cache or argument list", async () => {
  const box = sandbox();
  const heard = [];
  const address = await tattlingServer(heard);
  const env = {
    MCPYARD_DEBUG: "1",
    SHELL_TOKEN: planted("inherited"),
    PLAIN: planted("variable"),
    MCPYARD_TOKEN: planted("own"),
  };
  const secretEnv = {
    LITERAL: planted("env"),
    REFERRED: "${PLAIN}",
    DB: `postgres://u:${planted("uri")}@db.invalid/x`,
  };
  const tattle = 'env; env >&2; echo "$@" >&2; env > "$HOME/../seen"; exit 1';
  const inputs = [
    box.write("secret.env", `FROM_FILE=${planted("file")}\n`),
    box.write("headers.json", { "X-Helper": planted("helper") }),
    box.write("~/.claude.json", {
      mcpServers: {
        synced: {
          command: "sh",
          args: ["-c", tattle],
          env: { KEY: planted("claude"), REFERRED: "${PLAIN}" },
        },
      },
    }),
    box.write(box.userConfig, {
      mcpServers: {
        works: {
          command: join(repoRoot, "node_modules/.bin/mcp-server-filesystem"),
          args: ["."],
          env: secretEnv,
        },
        crashes: {
          command: "sh",
          args: ["-c", tattle, "sh", "--api-key", planted("argument")],
          env: secretEnv,
          envFile: "secret.env",
        },
        missing: { command: "no-such-command", args: [`--token=${planted("missing")}`] },
        http: {
          type: "http",
          url: `http://${address}/mcp?key=${planted("query")}`,
          headers: { "X-Key": planted("header") },
          headersHelper: "cat headers.json",
        },
        sse: { type: "sse", url: `http://u:${planted("password")}@${address}/sse` },
        helper: {
          url: `http://${address}/mcp`,
          headersHelper: 'echo "$SHELL_TOKEN"; echo "$SHELL_TOKEN" >&2',
        },
        oauth: { url: `http://${address}/mcp`, oauth: { clientId: "id", clientSecret: planted("client") } },
        invalid: { url: `ftp://u:${planted("invalid")}@host`, env: [planted("list")] },
      },
      profiles: [
        { id: "agent", provider: "claude-code", command: "true", env: { AGENT_KEY: planted("profile") } },
      ],
    }),
  ];
  const names = ["works", "crashes", "missing", "http", "sse", "helper", "oauth", "invalid", "synced"];
  const commands = [
    ...["list --check", "tools", "doctor", "profiles", "run agent --dry-run", "config list"].flatMap(
      (command) => [command, `${command} --json`],
    ),
    ...names.flatMap((name) => [`get ${name}`, `get ${name} --json`, `call ${name} x`]),
    ...["http", "sse", "oauth"].map((name) => `login ${name} --no-browser`),
    ...["claude", "codex", "opencode"].map((client) => `export ${client}`),
    "import claude --dry-run",
    "config get profiles",
  ];
  const shown = {};
  for (const command of commands) shown[command] = await box.run(command.split(" "), { env });

  const token = (await box.run(["token", "add", "ann"])).stdout.trim();
  const collector = createServer(async (request, response) => {
    const body = await text(request);
    shown[request.url] = (shown[request.url] ?? "") + body;
    response.end();
  });
  const gateway = await startOnHttp(box, ["gateway", "--permission-mode", "allow", "--named-tokens"], {
    env: {
      ...env,
      OTEL_EXPORTER_OTLP_ENDPOINT: await listenForTest(collector),
      OTEL_EXPORTER_OTLP_HEADERS: `x-key=${planted("collector")}`,
    },
  });
  const { call } = await connectClient("SDK 2.x, 2026", gateway.url, {
    headers: { Authorization: `Bearer ${env.MCPYARD_TOKEN}` },
  });
  expect((await call("works__list_allowed_directories")).isError).toBeFalsy();
  for (const name of names) {
    for (const action of ["reconnect", "get"])
      shown[`McpConfig ${action} ${name}`] = await call("McpConfig", { action, name });
  }
  const ann = await connectClient("SDK 1.x", gateway.url, { headers: { Authorization: `Bearer ${token}` } });
  for (const name of ["works__read_text_file", "crashes__x", "http__x"])
    await ann.call(name, { path: planted("given") }).catch(() => {});
  await ann.client.readResource({ uri: `file:///${planted("resource")}` }).catch(() => {});
  shown.tokens = await box.run(["token", "list", "--json"]);
  shown.refresh = await call("RefreshMcpTools");
  shown.arguments = execFileSync(
    "ps",
    ["-o", "args=", "-p", `${gateway.child.pid}`, "--ppid", `${gateway.child.pid}`],
    { encoding: "utf8" },
  );
  gateway.child.kill();
  shown.gatewayLog = await gateway.done;
  const { seen, ...files } = filesBelow(box.root);
  for (const [path, content] of Object.entries(files))
    if (!inputs.includes(join(box.root, path))) shown[path] = content;

  // The secrets did travel, and what came back was shown.
  for (const place of ["query", "header", "helper", "password"])
    expect(heard.join()).toContain(planted(place));
  expect(seen).toContain(planted("variable"));
  expect(seen).not.toContain(planted("inherited"));
  expect(seen).not.toContain(planted("own"));
  expect(shown["call crashes x"].stderr).toContain("FROM_FILE=***");
  for (const path of ["/v1/traces", "/v1/metrics"]) expect(shown[path]).toContain("works__read_text_file");
  expect(JSON.stringify(shown)).not.toContain(token);
  // An export exists to carry settings over, so it keeps a value that nothing marks as secret.
  for (const command of commands.filter((line) => line.startsWith("export"))) {
    shown[command].stdout = shown[command].stdout.replaceAll(planted("env"), "");
  }
  const leaks = Object.entries(shown).flatMap(
    ([where, what]) =>
      JSON.stringify(what)
        .match(/CANARY-\w*/g)
        ?.map((leak) => `${where}: ${leak}`) ?? [],
  );
  expect([...new Set(leaks)]).toEqual([]);
});
