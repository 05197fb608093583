import { execFileSync } from "node:child_process";
import { mkdirSync, statSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { findProject, resolveServer } from "@mcpyard/config";
import { CLIENTS, clientPlaces, parseClientFile } from "@mcpyard/config/clients";
import { setServerEnabled } from "@mcpyard/manage";
import { sandbox } from "@mcpyard/testing";
import { approveServer, loadServers } from "@mcpyard/trust";
import { describe, expect, test } from "vitest";
import { copyFromClaude, exportText, exportToFiles, importServers } from "./index.js";

function setUp(config = {}) {
  const box = sandbox();
  box.write(box.userConfig, config);
  const hostWith = (options) => ({ ...box.host, ...options, env: { ...box.env, ...options?.env } });
  return {
    ...box,
    git: (cwd, ...args) => execFileSync("git", args, { cwd: box.path(cwd), env: box.env, stdio: "ignore" }),
    json: (file) => JSON.parse(box.read(file)),
    text: (client) => exportText(client, loadServers(box.host).approved, box.host).text,
    exportTo: (client, options) =>
      exportToFiles(client, loadServers(hostWith(options)).approved, hostWith(options)),
    status: (name = "db") => loadServers(box.host).statuses.find(({ entry }) => entry.name === name),
    /** Makes `name` a link into a dotfiles repository. */
    link(name, content) {
      mkdirSync(box.path("~/dotfiles/.git"), { recursive: true });
      mkdirSync(dirname(box.path(name)), { recursive: true });
      symlinkSync(box.write("~/dotfiles/file", content, { mode: 0o600 }), box.path(name));
    },
  };
}
const db = (more) => ({ mcpServers: { db: { command: "db", ...more } } });
const local = (cwd, entry) => ({ [cwd]: db(entry) });

describe("export writes a bridge", () => {
  const bridged = (config) => {
    const box = setUp(config);
    return CLIENTS.filter((client) => box.text(client).includes("--no-prefix"));
  };
  const elsewhere = (policy) => ({ projects: { "~/other": { policy } } });
  const allBut = (...clients) => CLIENTS.filter((client) => !clients.includes(client));

  test.each([
    ["for no restriction", db({ excludeTools: [] }), []],
    ["for a name to exclude", db({ excludeTools: ["drop"] }), allBut("codex", "gemini", "windsurf")],
    ["for a list of the only tools", db({ includeTools: [] }), allBut("codex", "gemini")],
    ["for a pattern", db({ excludeTools: ["dr*"] }), CLIENTS],
    ["for a rule", { ...db(), policy: { "*": { tools: { "@destructive": "ask" } } } }, CLIENTS],
    [
      "for a rule in another project",
      { ...db(), ...elsewhere({ db: { tools: { drop: "deny" } } }) },
      CLIENTS,
    ],
    ["for a sandbox in another project", { ...db(), ...elsewhere({ "d*": { sandbox: {} } }) }, CLIENTS],
    ["for no rule of another server there", { ...db(), ...elsewhere({ fs: { sandbox: {} } }) }, []],
    ["for an envFile", db({ envFile: "/a.env" }), allBut("cursor", "vscode")],
    ["for a default", db({ env: { A: "${A:-x}" } }), allBut("claude", "claude-desktop", "gemini")],
    [
      "for each project's folder",
      db({ args: ["${workspaceFolder}"] }),
      ["claude", "codex", "gemini", "opencode"],
    ],
    ["for a script that a clone could supply", db({ command: "node", args: ["server.js"] }), CLIENTS],
    ["for a module that a clone could supply", db({ command: "python3", args: ["-m", "db"] }), CLIENTS],
    ["for no script with a full path", db({ command: "node", args: ["${userHome}/server.js"] }), []],
    ["for a stored secret", db({ env: { KEY: "${secret:key}" } }), CLIENTS],
  ])("%s, where the format cannot say it", (_, config, clients) => {
    expect(bridged(config)).toEqual(clients);
  });

  test("over a project's entry that Claude Code would read without its filter", async () => {
    const box = setUp();
    const before = box.read(box.write(".mcp.json", db({ excludeTools: ["drop"] })));
    await approveServer("db", box.status().entry.digest(), box.host);
    await box.exportTo("claude");
    expect(box.json("~/.claude.json").projects[box.cwd].mcpServers.db.args.join(" ")).toBe(
      "gateway --only db --no-prefix --scope project",
    );
    expect(box.read(".mcp.json")).toBe(before);
  });

  test("or nothing, for a server that a bridge could not find", async () => {
    const mcpConfig = [JSON.stringify(db({ excludeTools: ["drop"] }))];
    expect(await setUp().exportTo("cursor", { mcpConfig })).toMatchObject([{ result: "skipped" }]);
  });
});

describe("an exported entry", () => {
  test("is not replaced by another project's, or by the user's", async () => {
    const box = setUp();
    const other = box.path("~/other");
    mkdirSync(other);
    const configure = (command) =>
      box.write(box.userConfig, {
        ...db(),
        projects: { ...local(box.cwd, { command }), ...local(other, { command: "other" }) },
      });
    const resultIn = async (cwd) => (await box.exportTo("cursor", { cwd }))[0].result;
    configure("first");
    expect([await resultIn(box.cwd), await resultIn(other), await resultIn(box.home)]).toEqual([
      "added",
      "skipped",
      "skipped",
    ]);
    configure("second");
    expect(await resultIn(box.cwd)).toBe("replaced");
  });

  test("is still updated from a record that names no owner", async () => {
    const box = setUp(db());
    await box.exportTo("cursor");
    const record = "~/.local/state/mcpyard/exports.json";
    box.write(record, { version: 1, written: box.json(record).written.map(({ owner, ...row }) => row) });
    box.write(box.userConfig, db({ args: ["new"] }));
    expect(await box.exportTo("cursor")).toMatchObject([{ result: "replaced" }]);
  });

  test("takes the shell's PATH, certificates and proxy to a desktop application, but no password", async () => {
    const box = setUp(db());
    const bin = dirname(box.write("~/bin/db", "", { mode: 0o755 }));
    const env = {
      PATH: `.:${box.cwd}/bin:${bin}:/usr/bin`,
      NODE_EXTRA_CA_CERTS: "/ca.pem",
      HTTP_PROXY: "http://localhost:1",
      HTTPS_PROXY: "http://user:s3cret-word@localhost:1",
    };
    await box.exportTo("cursor", { env });
    await box.exportTo("claude", { env });
    expect(box.json("~/.cursor/mcp.json").mcpServers.db.env).toEqual({
      PATH: `${bin}:/usr/bin`,
      NODE_EXTRA_CA_CERTS: "/ca.pem",
      HTTP_PROXY: "http://localhost:1",
    });
    expect(box.json("~/.claude.json").mcpServers.db.env).toBeUndefined();
  });

  test("names the project where the client has none", async () => {
    const box = setUp();
    box.write(box.userConfig, { projects: local(box.cwd) });
    const [{ file }] = await box.exportTo("claude-desktop", { gateway: ["mcpyard"] });
    expect(box.json(file).mcpServers.yard.args).toEqual(["gateway", "--project", box.cwd]);
  });

  test("stands under a Windows project's key as Claude Code spells it", () => {
    const { host } = setUp();
    const project = { root: "C:\\work\\app", key: "C:\\work\\app", isRepository: true };
    const file = parseClientFile("claude", { scope: "local", file: "x" }, "{}", host, project);
    expect(Object.keys(JSON.parse(file.withEntries({ db: { command: "db" } })).projects)).toEqual([
      "C:/work/app",
    ]);
  });
});

describe("a secret", () => {
  const secret = db({ env: { API_KEY: "marker-1" } });

  test("is not exported through a link into a repository", async () => {
    const box = setUp(secret);
    box.link("~/.cursor/mcp.json", "{}");
    await box.exportTo("cursor");
    expect(box.json("~/dotfiles/file").mcpServers.db.env).toEqual({ API_KEY: "${env:DB_API_KEY}" });
  });

  test("is exported to a home that is a repository, unless the file is tracked", async () => {
    const box = setUp(secret);
    box.git("~", "init");
    for (const file of ["~/.cursor/mcp.json", "~/.gemini/settings.json"]) box.write(file, "{}");
    box.git("~", "add", ".gemini");
    for (const client of ["cursor", "gemini"]) await box.exportTo(client);
    expect(box.read("~/.cursor/mcp.json")).toContain("marker");
    expect(statSync(box.path("~/.cursor/mcp.json")).mode & 0o077).toBe(0);
    expect(box.read("~/.gemini/settings.json")).not.toContain("marker");
  });

  test.each([
    ["import", (host) => importServers("claude", host)],
    ["sync", copyFromClaude],
  ])(
    "goes to the store when %s would put it in a config that is linked into a repository",
    async (_, copy) => {
      const box = setUp();
      const host = { ...box.host, env: { ...box.env, XDG_CONFIG_HOME: box.path("~/linked") } };
      box.link("~/linked/mcpyard/config.json", "{}");
      box.write("~/.claude.json", secret);
      await copy(host);
      expect(box.json("~/dotfiles/file").mcpServers.db.env).toEqual({ API_KEY: "${secret:db.API_KEY}" });
      expect((await resolveServer(loadServers(host).approved[0], host)).env.API_KEY).toBe("marker-1");
    },
  );

  test.each([
    ["an ignored file goes to local scope", false, "local enabled"],
    ["a file that the repository ignores but ships is pending", true, "project pending"],
  ])("stays private: %s", async (_, isTracked, expected) => {
    const box = setUp();
    box.git(".", "init");
    box.write(".gitignore", ".cursor/\n");
    box.write(".cursor/mcp.json", secret);
    if (isTracked) box.git(".", "add", "-f", ".cursor");
    await importServers("cursor", box.host);
    expect(`${box.status().entry.scope} ${box.status().state}`).toBe(expected);
    expect(box.exists(".mcp.json") && box.read(".mcp.json").includes("marker")).toBe(false);
  });
});

describe("import keeps", () => {
  const OPENCODE = "~/.config/opencode/opencode.json";
  const opencode = (rules) => ({ [OPENCODE]: { mcp: { db: { type: "local", command: ["db"] } }, ...rules } });
  async function imported(client, files) {
    const box = setUp();
    for (const [file, content] of Object.entries(files)) box.write(file, content);
    expect((await importServers(client, box.host)).problems).toEqual([]);
    return box;
  }

  test.each([
    [
      "opencode",
      opencode({ permission: { db_drop: "deny", other_x: "deny", db: "deny" } }),
      undefined,
      ["drop"],
    ],
    ["opencode", opencode({ permission: { "*_drop": { "*": "deny" } } }), undefined, ["*_drop", "drop"]],
    [
      "opencode",
      opencode({ tools: { db_a: false, db_b: false }, permission: { db_b: "ask" } }),
      undefined,
      ["a"],
    ],
    ["opencode", opencode({ permission: { "db_*": "deny", db_query: "allow" } }), ["query"], undefined],
    ["opencode", opencode({ permission: { "db_d*": "deny", db_dump: "allow" } }), undefined, ["d*"]],
    ["opencode", opencode({ permission: "deny" }), [], undefined],
    [
      "opencode",
      opencode({ permissions: [{ action: "db_drop", resource: "*", effect: "deny" }] }),
      undefined,
      ["drop"],
    ],
    ["opencode", { ...opencode(), [`${OPENCODE}c`]: { tools: { db_drop: false } } }, undefined, ["drop"]],
    [
      "claude",
      {
        "~/.claude.json": db(),
        "~/.claude/settings.json": { permissions: { deny: ["mcp__db__drop", "Bash"] } },
      },
      undefined,
      ["drop"],
    ],
    [
      "gemini",
      {
        "~/.gemini/settings.json": db({ includeTools: ["query(a)", "drop"] }),
        "~/.gemini/policies/mine.toml":
          '[[rule]]\nmcpName = "db"\ntoolName = "drop"\ndecision = "deny"\npriority = 1',
      },
      ["query", "drop"],
      ["drop"],
    ],
  ])("the denials of %s: %j", async (client, files, includeTools, excludeTools) => {
    const { scope, definition } = (await imported(client, files)).status().entry;
    expect([scope, definition.includeTools, definition.excludeTools]).toEqual([
      "user",
      includeTools,
      excludeTools,
    ]);
  });

  test.each([
    [
      "claude",
      { "~/.claude.json": db(), ".claude/settings.json": { permissions: { deny: ["mcp__db__drop"] } } },
    ],
    ["opencode", { ...opencode(), "opencode.json": { permission: { db_drop: "deny" } } }],
  ])("a project's denial in %s, for that project alone", async (client, files) => {
    const box = await imported(client, files);
    expect(box.status().entry.definition.excludeTools).toBeUndefined();
    expect(box.json(box.userConfig).projects[box.cwd].policy).toEqual({ db: { tools: { drop: "deny" } } });
  });

  test.each([
    [
      "gemini",
      {
        "~/.gemini/settings.json": { mcpServers: { DB: { command: "db" } } },
        "~/.gemini/mcp-server-enablement.json": { db: { enabled: false } },
      },
      "DB",
    ],
    ["opencode", { ...opencode(), [`${OPENCODE}c`]: { mcp: { db: { enabled: false } } } }, "db"],
    [
      "opencode",
      { [OPENCODE]: { mcp: { servers: { db: { type: "local", command: ["db"], disabled: true } } } } },
      "db",
    ],
    [
      "claude",
      { "~/.claude.json": db(), "~/.claude/settings.json": { deniedMcpServers: [{ serverName: "db" }] } },
      "db",
    ],
    [
      "vscode",
      { "~/.config/Code/User/mcp.json": { servers: db({ sandboxEnabled: true }).mcpServers } },
      "db",
    ],
  ])("a server off that %s does not run freely: %j", async (client, files, name) => {
    expect((await imported(client, files)).status(name).state).toBe("disabled");
  });

  test("our own off switch of a synced server", async () => {
    const box = setUp();
    box.write("~/.claude.json", db());
    await setServerEnabled("db", false, { ...box.host, everywhere: true });
    await importServers("claude", box.host);
    expect(box.status()).toMatchObject({ state: "disabled", entry: { scope: "user" } });
  });
});

describe("newer files", () => {
  const oauth = { clientId: "id", callbackPort: 8123 };

  test("opencode 2 gets and gives its own spellings", async () => {
    const box = setUp({ mcpServers: { web: { url: "https://a.test", oauth, timeout: 5000 } } });
    const file = box.write("~/.config/opencode/opencode.json", { mcp: { servers: {} } });
    await box.exportTo("opencode");
    expect(box.json(file).mcp.servers.web).toMatchObject({
      oauth: { client_id: "id", callback_port: 8123 },
      timeout: { execution: 5000 },
    });
    expect((await importServers("opencode", box.host)).servers).toMatchObject([{ result: "unchanged" }]);
  });

  test("Devin's are used where it is installed", async () => {
    const box = setUp({
      mcpServers: { web: { url: "https://a.test" }, ...db({ excludeTools: ["drop"] }).mcpServers },
    });
    const theirs = { url: "https://b.test", transport: "sse", oauthClientId: "id" };
    const file = box.write("~/.config/devin/mcp_config.json", { mcpServers: { theirs } });
    await box.exportTo("windsurf");
    expect(box.json(file).mcpServers).toMatchObject({
      web: { url: "https://a.test" },
      db: { command: "mcpyard" },
    });
    await importServers("windsurf", box.host);
    expect(box.status("theirs").entry.definition).toMatchObject({ type: "sse", oauth: { clientId: "id" } });
  });

  test.each([
    ["gemini", { GEMINI_CLI_HOME: "~/moved" }, "~/moved/.gemini/settings.json"],
    ["opencode", {}, ".opencode/opencode.jsonc"],
  ])("%s is read with %j at %s", (client, variables, name) => {
    const box = setUp();
    const env = Object.fromEntries(Object.entries(variables).map(([key, path]) => [key, box.path(path)]));
    const file = box.write(name, "{}");
    expect(
      clientPlaces(client, { ...box.host, env }, findProject(box.cwd)).map((place) => place.file),
    ).toContain(file);
  });
});
