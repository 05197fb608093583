import { mkdirSync, readdirSync, rmdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { addServer } from "@mcpyard/config";
import { CLIENTS } from "@mcpyard/config/clients";
import { listSecrets, setServerEnabled, storeSecret } from "@mcpyard/manage";
import { listRules, readPolicy, setRules, setSandbox } from "@mcpyard/policy";
import { FILES, fileOf, program, servers, setUp } from "@mcpyard/testing/migration";
import { loadServers } from "@mcpyard/trust";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test, vi } from "vitest";
import { exportToFiles, undoMigration } from "../index.js";

describe.each(CLIENTS)("%s", (client) => {
  test.each([
    ["as it is", (text) => text],
    ["with a byte-order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["with no last line break", (text) => text.trimEnd()],
  ])("a file %s loses its secrets, and comes back byte for byte", async (_, save) => {
    const text = save(fileOf(client));
    const box = setUp({ [client]: text });
    expect(await box.migrate()).toEqual([`${client} db move db`]);
    expect(box.leaks()).toEqual([]);
    expect(box.read(FILES[client])).toContain("the database");
    if (text.includes("\r")) expect(box.read(FILES[client])).not.toMatch(/[^\r]\n/);
    expect(box.states()).toEqual(["db user enabled"]);
    expect((await box.resolved("db")).env.API_KEY).toBe("marker-1");
    expect(await box.migrate()).toEqual([`${client} db done db`]);
    await box.undo();
    expect(box.read(FILES[client])).toBe(text);
    expect(box.read("~/.local/state/mcpyard/credentials.json")).not.toContain("marker-old");
  });
});

test("a plan writes nothing and holds no secret", async () => {
  const box = setUp({ cursor: fileOf("cursor") });
  const before = readdirSync(box.root, { recursive: true });
  expect(JSON.stringify(await box.plan())).not.toContain("marker");
  expect(readdirSync(box.root, { recursive: true })).toEqual(before);
});

describe("names", () => {
  test("equal entries merge, and different ones are both kept", async () => {
    const box = setUp({
      claude: fileOf("claude"),
      codex: fileOf("codex", "marker-2"),
      gemini: fileOf("gemini"),
    });
    expect(await box.migrate()).toEqual([
      "claude db move db",
      "codex db move db-codex",
      "gemini db merge db",
    ]);
    expect(parseToml(box.read(FILES.codex)).mcp_servers.db.args).toEqual(
      "gateway --only db-codex --no-prefix --scope user".split(" "),
    );
    expect((await box.resolved("db-codex")).env.API_KEY).toBe("marker-2");
    box.write(FILES.opencode, fileOf("opencode"));
    expect(await box.migrate({ clients: ["opencode"] })).toEqual(["opencode db merge db"]);
  });

  test("a plan holds when an earlier one is declined", async () => {
    const box = setUp({ cursor: fileOf("cursor"), gemini: fileOf("gemini") });
    await (await box.plan()).plans[1].apply();
    expect((await box.resolved("db")).env.API_KEY).toBe("marker-1");
    expect(box.read(FILES.cursor)).toBe(fileOf("cursor"));
  });

  test("a name that leads to Claude's server goes on doing so", async () => {
    const box = setUp({ claude: fileOf("claude"), cursor: fileOf("cursor", "marker-2") });
    expect(await box.migrate({ clients: ["cursor"] })).toEqual(["cursor db move db-cursor"]);
    expect((await box.resolved("db")).env.API_KEY).toBe("marker-1");
  });

  test("an entry that takes the name after the plan is not mistaken for the client's", async () => {
    const box = setUp({ cursor: fileOf("cursor") });
    const { plans } = await box.plan();
    box.write(box.userConfig, servers({ db: { command: "other" } }));
    expect((await plans[0].apply()).problems).toHaveLength(1);
    expect(box.read(FILES.cursor)).toBe(fileOf("cursor"));
  });

  test("Claude Code's local servers move for every project, and a repository's files stay", async () => {
    const box = setUp({ ".cursor/mcp.json": servers({ theirs: { command: "x" } }) });
    const other = box.path("~/other");
    mkdirSync(other);
    const db = (command) => servers({ db: { command } });
    box.write(FILES.claude, { ...db("user"), projects: { [box.cwd]: db("here"), [other]: db("there") } });
    expect(await box.migrate()).toEqual(Array(3).fill("claude db move db"));
    const commandIn = async (cwd) => (await box.resolved("db", { cwd })).definition.command;
    expect(await Promise.all([box.cwd, other, box.home].map(commandIn))).toEqual(["here", "there", "user"]);
    expect(box.json("claude").projects[other].mcpServers.db.args.at(-1)).toBe("local");
    expect(box.read(".cursor/mcp.json")).not.toContain("gateway");
  });

  test("what was exported merges with its source, and a later export leaves the bridge", async () => {
    const box = setUp();
    box.write(box.userConfig, servers({ db: { command: "db" } }));
    const host = { ...box.host, env: { ...box.env, HTTPS_PROXY: "http://localhost:1" } };
    const exported = async () => (await exportToFiles("cursor", loadServers(host).approved, host))[0].result;
    await exported();
    expect(await box.migrate(host)).toEqual(["cursor db merge db"]);
    expect(await exported()).toBe("unchanged");
  });
});

describe("secrets", () => {
  test.each([
    { command: "x", args: ["--token", "marker-1", "--password=marker-2", "postgres://u:marker-3@h/db"] },
    {
      command: "x",
      env: { API_KEY: "${UNSET:-marker-1}", DB_PASSWORD: "marker-${a%b}$", A_TOKEN: "***marker***" },
    },
    {
      type: "http",
      url: "https://a.test/mcp?api_key=marker-1&v=2",
      headers: { Authorization: "Bearer marker-2" },
    },
    { type: "http", url: "https://a.test", oauth: { clientId: "id", clientSecret: "marker-1" } },
  ])("%j resolves to what it did", async (entry) => {
    const box = setUp({ claude: servers({ s: entry }) });
    const { definition } = await box.resolved("s");
    await box.migrate();
    expect(box.leaks()).toEqual([]);
    expect((await box.resolved("s")).definition).toEqual(definition);
  });

  test("one of the user's is never overwritten, and none has a variable's name", async () => {
    const box = setUp({ cursor: fileOf("cursor") });
    await storeSecret("db.API_KEY", { command: "exit 1" }, box.host);
    await box.migrate();
    expect(listSecrets(box.host)).toEqual([
      { name: "db.API_KEY", command: "exit 1" },
      { name: "db.API_KEY-2" },
    ]);
  });
});

describe("what the client did for its server", () => {
  test("its own settings stay on the bridge, and it passes the variables on", async () => {
    const box = setUp({
      codex: `[mcp_servers.db]\nurl = "https://a.test"\nbearer_token_env_var = "DB_TOKEN"\nstartup_timeout_sec = 90\ndisabled_tools = ["drop"]\n[mcp_servers.db.tools.get_token]\napproval_mode = "prompt"\n`,
    });
    await box.migrate();
    expect(parseToml(box.read(FILES.codex)).mcp_servers.db).toEqual({
      command: "mcpyard",
      args: expect.any(Array),
      env: { MCPYARD_START_TIMEOUT_MS: "90000" },
      env_vars: expect.arrayContaining(["DB_TOKEN", "XDG_CONFIG_HOME"]),
      startup_timeout_sec: 90,
      disabled_tools: ["drop"],
      tools: { get_token: { approval_mode: "prompt" } },
    });
    expect((await box.resolved("db")).definition.excludeTools).toEqual(["drop"]);
  });

  test("it still fills in its prompts and its workspace", async () => {
    const entry = { command: "x", args: ["${workspaceFolder}"], env: { KEY: "${input:key}" } };
    const box = setUp({ vscode: { servers: { db: entry } } });
    await box.migrate();
    expect(box.json("vscode").servers.db.env).toEqual({
      MCP_WORKSPACE_FOLDER: "${workspaceFolder}",
      MCP_KEY: "${input:key}",
    });
    const { definition } = await box.resolved("db", {
      env: { ...box.env, MCP_WORKSPACE_FOLDER: "/open", MCP_KEY: "typed" },
    });
    expect(definition).toMatchObject({ args: ["/open"], env: { KEY: "typed" } });
  });

  test.each(["claude", "gemini"])("a dollar that %s passed on as text stays text", async (client) => {
    const args = ["postgres://u:pa$word@h/db", "${file}"];
    const box = setUp({ [client]: servers({ db: { command: "db", args } }) });
    await box.migrate();
    expect((await box.resolved("db")).definition.args).toEqual(args);
  });

  test("a relative script that no known project has is taken from home, and the plan says so", async () => {
    const box = setUp({ cursor: servers({ db: { command: "node", args: ["server.js"] } }) });
    expect((await box.plan()).plans[0].servers).toMatchObject([
      { action: "move", notes: [{ reason: expect.stringContaining("home") }] },
    ]);
  });

  test("a relative path of Claude Desktop's does not come to mean a project's file", async () => {
    const box = setUp({ "claude-desktop": servers({ db: { command: "node", args: ["./server.js"] } }) });
    await box.migrate();
    expect((await box.resolved("db")).cwd).toBe(box.home);
  });

  test("a denial comes along without reaching another client, unless it has exceptions", async () => {
    const box = setUp({
      claude: servers({ db: { command: "db" } }),
      "~/.claude/settings.json": { permissions: { deny: ["mcp__db__drop", "mcp__db__query(sql:*)"] } },
      opencode: {
        mcp: { db: { type: "local", command: ["db"] } },
        tools: { "db*": false },
        agent: { dba: { tools: { "db*": true } } },
      },
    });
    expect(await box.migrate()).toEqual(["claude db move db", "opencode db move db-opencode"]);
    expect((await box.resolved("db")).definition.excludeTools).toEqual(["drop"]);
    expect((await box.resolved("db-opencode")).definition).toEqual({
      type: "stdio",
      command: "db",
      args: [],
      env: {},
    });
  });

  test("a server that is off stays off on both sides, and the client can still turn it on", async () => {
    const box = setUp({ codex: "[mcp_servers.db]\ncommand = 'db'\nenabled = false\n" });
    await box.migrate();
    expect(box.states()).toEqual(["db user disabled"]);
    expect(parseToml(box.read(FILES.codex)).mcp_servers.db).toMatchObject({
      enabled: false,
      args: expect.arrayContaining(["--turn-on"]),
    });
  });

  test("one that was switched off only here stays off here, and the client keeps it", async () => {
    const box = setUp({ claude: servers({ db: { command: "db" } }) });
    await setServerEnabled("db", false, { ...box.host, everywhere: true });
    await box.migrate();
    expect(box.states()).toEqual(["db user disabled"]);
    expect(box.json("claude").mcpServers.db.args).toContain("--turn-on");
  });

  test.each([
    [
      "each project's own script",
      { cursor: servers({ db: { command: "node", args: ["server.js"] } }), "server.js": "" },
    ],
    ["an invalid entry", { cursor: servers({ db: { args: [] } }) }],
    ["VS Code's sandbox", { vscode: { servers: { db: { command: "x", sandboxEnabled: true } } } }],
    [
      "Google's credentials",
      { gemini: servers({ db: { url: "https://a.test", authProviderType: "google_credentials" } }) },
    ],
    [
      "a secret in a helper",
      {
        claude: servers({
          db: { type: "http", url: "https://a.test", headersHelper: "sign --token abc123" },
        }),
      },
    ],
    [
      "a block by URL",
      {
        claude: servers({ db: { command: "x" } }),
        "~/.claude/settings.json": { deniedMcpServers: [{ serverUrl: "https://*" }] },
      },
    ],
    ["one inline table", { codex: 'mcp_servers = { db = { command = "x" } }' }],
    [
      "a project's additions",
      { codex: "[mcp_servers.db]\ncommand = 'x'", ".codex/config.toml": "[mcp_servers.db]\nargs = ['y']" },
    ],
  ])("a server stays where a bridge would break it: %s", async (_, files) => {
    const box = setUp(files);
    const [client] = Object.keys(files);
    const before = box.read(FILES[client]);
    expect(await box.migrate()).toEqual([`${client} db leave`]);
    expect([box.read(FILES[client]), box.exists(box.userConfig)]).toEqual([before, false]);
  });

  test("a bridge whose program has moved is repaired, and can still be undone", async () => {
    const box = setUp({ opencode: fileOf("opencode") });
    await box.migrate({ program: ["/gone/node", "/gone/mcpyard.cjs"] });
    expect(await box.migrate()).toEqual(["opencode db repair db"]);
    expect(box.read(FILES.opencode)).not.toContain("/gone");
    await box.undo();
    expect(box.read(FILES.opencode)).toBe(fileOf("opencode"));
  });
});

describe("undo", () => {
  test("goes back through several migrations, for the named client only", async () => {
    const box = setUp({ codex: fileOf("codex"), cursor: fileOf("cursor") });
    await box.migrate();
    const more = "\n[mcp_servers.late]\ncommand='late'\n";
    box.write(FILES.codex, box.read(FILES.codex) + more);
    expect(await box.migrate()).toContain("codex late move late");
    await box.undo({ clients: ["codex"] });
    expect(box.read(FILES.codex)).toBe(fileOf("codex") + more);
    expect(box.read(FILES.cursor)).toContain("gateway");
  });

  test("keeps what was changed, replaced and removed since", async () => {
    const box = setUp({
      windsurf: servers({ a: { command: "a" }, b: { command: "b" }, c: { command: "c" } }),
    });
    await box.migrate();
    const { a } = box.json("windsurf").mcpServers;
    box.write(
      FILES.windsurf,
      servers({ a: { ...a, disabledTools: ["drop"] }, b: { command: "new" } }, { theme: 1 }),
    );
    await box.undo();
    expect(box.json("windsurf")).toEqual(
      servers({ a: { command: "a", disabledTools: ["drop"] }, b: { command: "new" } }, { theme: 1 }),
    );
  });

  test("waits for a store that it cannot reach", async () => {
    const box = setUp({ cursor: fileOf("cursor") });
    await box.migrate();
    const store = "~/.local/state/mcpyard/credentials.json";
    const saved = box.read(store);
    box.write(store, { version: 1, secrets: {} });
    expect((await undoMigration(box.host)).problems).toHaveLength(1);
    box.write(store, saved);
    await box.undo();
    expect(box.read(FILES.cursor)).toBe(fileOf("cursor"));
  });
});

describe("beside a running client", () => {
  const state = (count, command = "db") => ({ count, ...servers({ db: { command } }) });

  test("its changes since the plan stay, and an entry that it changed is left", async () => {
    const box = setUp({ claude: state(1), cursor: state(1) });
    const { plans } = await box.plan();
    box.write(FILES.claude, state(2));
    box.write(FILES.cursor, state(2, "newer"));
    expect(await plans[0].apply()).toEqual({ problems: [] });
    expect((await plans[1].apply()).problems).toHaveLength(1);
    expect(box.json("claude")).toMatchObject(state(2, "mcpyard"));
    expect(box.json("cursor")).toEqual(state(2, "newer"));
  });

  test("Claude Code's lock is waited for", async () => {
    const box = setUp({ claude: state(1) });
    const { plans } = await box.plan();
    mkdirSync(box.path("~/.claude.json.lock"));
    const applied = plans[0].apply();
    await vi.waitUntil(() => box.exists("~/.local/state/mcpyard/migrations.json"), 8_000);
    await sleep(100);
    expect(box.json("claude")).toEqual(state(1));
    box.write(FILES.claude, state(2));
    rmdirSync(box.path("~/.claude.json.lock"));
    await applied;
    expect(box.json("claude")).toMatchObject(state(2, "mcpyard"));
  });

  test("a half-written file is read again, and an old copy written back is migrated again", async () => {
    const box = setUp({ claude: '{"mcpServers": {' });
    const planned = box.plan();
    box.write(FILES.claude, state(1));
    const applied = (await planned).plans[0].apply();
    await vi.waitUntil(() => box.read(FILES.claude).includes("gateway"), { interval: 1, timeout: 20_000 });
    writeFileSync(box.path(FILES.claude), JSON.stringify(state(2)));
    expect(await applied).toEqual({ problems: [] });
    expect(box.json("claude")).toMatchObject(state(2, "mcpyard"));
  });
});

describe("with a policy", () => {
  test("a server that moves in under another name stays under the user's denials", async () => {
    const box = setUp({ cursor: servers({ db: { command: "theirs" } }) });
    const other = box.path("~/other");
    mkdirSync(other);
    box.write(box.userConfig, {
      ...servers({ db: { command: "ours" } }),
      policy: { db: { tools: { drop: "deny", insert: "allow" } }, fs: { tools: { write: "deny" } } },
      projects: { [other]: { policy: { db: { tools: { "@writes": "ask" } } } } },
    });
    expect(await box.migrate()).toEqual(["cursor db move db-cursor"]);
    const rulesIn = (cwd) =>
      listRules(readPolicy({ ...box.host, cwd }).layers, "db-cursor").map(
        ({ scope, verdict, tool }) => `${scope} ${verdict} ${tool}`,
      );
    expect(rulesIn(box.cwd)).toEqual(["user deny drop"]);
    expect(rulesIn(other)).toEqual(["user deny drop", "local ask @writes"]);
  });

  test("what one project's Claude settings denied of a synced server stays denied there, and only there", async () => {
    const box = setUp();
    const [other, plain] = [box.path("~/other"), box.path("~/plain")];
    box.write(FILES.claude, servers({ db: { command: "db" } }, { projects: { [other]: {}, [plain]: {} } }));
    box.write(".claude/settings.local.json", { permissions: { deny: ["mcp__db__insert"] } });
    box.write("~/other/.claude/settings.json", { permissions: { deny: ["mcp__db__drop", "mcp__fs"] } });
    await box.migrate();
    const deniedIn = (cwd) => listRules(readPolicy({ ...box.host, cwd }).layers).map(({ tool }) => tool);
    expect([box.cwd, other, plain].map(deniedIn)).toEqual([["insert"], ["drop"], []]);
  });

  test.each(["cursor", "codex"])("going back to %s says what is lost", async (client) => {
    const box = setUp({ [client]: fileOf(client) });
    await box.migrate();
    const undone = async () => (await undoMigration({ ...box.host, dryRun: true })).servers;
    expect(await undone()).toMatchObject([{ result: "restored", loses: [], changedSecrets: [] }]);
    await setRules("db", ["drop"], "deny", box.host);
    await setSandbox("db", {}, { ...box.host, everywhere: true });
    await storeSecret("db.API_KEY", { value: "rotated" }, box.host);
    expect(await undone()).toMatchObject([{ loses: ["rules", "sandbox"], changedSecrets: ["db.API_KEY"] }]);
  });
});

test("a server that is exported to a migrated client gets a bridge, until the migration is undone", async () => {
  const box = setUp({ cursor: { mcpServers: { db: { command: "db" } } } });
  await box.migrate();
  await addServer("later", { command: "later" }, { ...box.host, scope: "user" });
  async function exported(client) {
    const later = loadServers(box.host).approved.filter(({ name }) => name === "later");
    await exportToFiles(client, later, { ...box.host, program });
    return box.json(client).mcpServers.later.command;
  }
  expect([await exported("cursor"), await exported("gemini")]).toEqual(["mcpyard", "later"]);
  await box.undo();
  expect(await exported("cursor")).toBe("later");
});
