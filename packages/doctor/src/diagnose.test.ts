import { chmodSync } from "node:fs";
import { dirname, join } from "node:path";
import { signIn } from "@mcpyard/client/auth";
import { freePort, isRunning, repoRoot, sandbox } from "@mcpyard/testing";
import { atTheBrowser } from "@mcpyard/testing/oauth-mock";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { startsOf, tinyServer } from "@mcpyard/testing/tiny-server";
import { approveServer, loadServers, rejectServer, reviewServer } from "@mcpyard/trust";
import { describe, expect, test } from "vitest";
import { diagnose } from "./index.js";

const saveConfig = (box, config) => box.write(box.userConfig, config, { mode: 0o600 });
const approve = (box, name) => approveServer(name, reviewServer(name, box.host).digest, box.host);
const containing = (text) => expect.stringContaining(text);

/** The findings for a user config with one server, `s`, which follows `script` and has the `more` keys. */
async function findingsFor(script, more, options) {
  const box = sandbox();
  saveConfig(box, { mcpServers: { s: { ...(script && tinyServer(box, "s", script)), ...more } } });
  return findingsIn(box, options);
}

async function findingsIn(box, options) {
  const report = await diagnose({ ...box.host, ...options });
  for (const { fix } of report.findings) expect(fix).toMatch(/\w/);
  expect(report.ok).toBe(report.findings.every(({ severity }) => severity !== "error"));
  expect(JSON.stringify(report)).not.toContain("CANARY");
  return report.findings;
}

test("a sound setup has no findings, and the report has each file and what each server showed", async () => {
  const box = sandbox();
  const everything = join(repoRoot, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const small = tinyServer(box, "small", { stderr: "ready" });
  saveConfig(box, { mcpServers: { everything: { command: process.execPath, args: [everything] }, small } });
  const awaited = [];
  const report = await diagnose({
    ...box.host,
    slowStartMs: Infinity,
    onProgress: (names) => awaited.push(names.length),
  });
  expect(report).toMatchObject({ ok: true, project: box.cwd, findings: [] });
  expect(report.files.slice(0, 2)).toEqual([
    { path: box.userConfig, scope: "user", exists: true, servers: 2 },
    { path: box.path(".mcp.json"), scope: "project", exists: false, servers: 0 },
  ]);
  const [real, tiny] = report.servers.map(({ checkup }) => checkup);
  expect(real).toMatchObject({ state: "connected", protocolVersion: "2025-11-25" });
  expect(real.tools).toBeGreaterThan(10);
  expect(real.startMs).toBeGreaterThan(0);
  // {"name":"hello","inputSchema":{"type":"object"}} is 48 bytes.
  expect(tiny).toMatchObject({ protocolVersion: "2025-06-18", tools: 1, tokens: 12, stderr: "ready" });
  expect(awaited).toEqual([2, 1, 0]);
  expect(isRunning(startsOf(box, "small")[0])).toBe(false);
});

describe("files", () => {
  test("one that does not parse, with its line", async () => {
    const box = sandbox();
    const source = box.write(".mcp.json", '{\n  "mcpServers": {\n    oops\n}');
    expect(await findingsIn(box)).toMatchObject([
      { kind: "file-problem", severity: "error", source, line: 3 },
    ]);
  });

  test("a damaged state file", async () => {
    const box = sandbox();
    box.write(".mcp.json", { s: tinyServer(box, "s") });
    await approve(box, "s");
    const source = box.write("~/.local/state/mcpyard/trust.json", "damaged");
    expect(await findingsIn(box)).toMatchObject([{ kind: "file-problem", source }, { kind: "pending" }]);
  });

  test("one that is not where it is looked for", async () => {
    const box = sandbox();
    const sources = [box.write("mcp.json", {}), box.write("app/.mcp.json", {})];
    const findings = await findingsIn(box, { cwd: box.path("app") });
    expect(findings).toMatchObject(sources.map((source) => ({ kind: "file-not-read", source })));
  });

  test("faults of other settings, unless they are the file's own", async () => {
    const box = sandbox();
    saveConfig(box, "{");
    const setting = { severity: "warning", source: box.userConfig, line: 7, message: "is unknown" };
    const findings = await findingsIn(box, { settingProblems: [...loadServers(box.host).problems, setting] });
    expect(findings).toMatchObject([{ kind: "file-problem" }, { kind: "setting-problem", ...setting }]);
  });

  const secret = { mcpServers: { s: { command: "x", env: { API_KEY: "CANARY-1" }, disabled: true } } };
  test.each([
    ["~/.config/mcpyard/config.json", {}, 0o644, "warning"],
    ["~/.config/mcpyard/config.json", {}, 0o666, "error"],
    ["~/.local/state/mcpyard/credentials.json", {}, 0o640, "error"],
    ["~/.claude.json", secret, 0o644, "warning"],
    ["~/.claude.json", secret, 0o600, undefined],
    ["~/.claude.json", {}, 0o644, undefined],
    [".mcp.json", {}, 0o666, undefined],
  ])("the mode of %s with %j, case %#", async (name, content, mode, severity) => {
    const box = sandbox();
    const source = box.write(name, content);
    chmodSync(source, mode);
    chmodSync(dirname(source), 0o700);
    const findings = (await findingsIn(box)).filter(({ kind }) => kind === "file-mode");
    expect(findings).toMatchObject(severity ? [{ severity, source, fix: `chmod 600 ${source}` }] : []);
  });

  test("a state folder that others can enter", async () => {
    const box = sandbox();
    const source = dirname(box.write("~/.local/state/mcpyard/other", ""));
    chmodSync(source, 0o755);
    expect(await findingsIn(box)).toMatchObject([{ kind: "file-mode", fix: `chmod 700 ${source}` }]);
  });
});

describe("entries", () => {
  test("pending, edited and rejected ones are named, and neither run nor get a request", async () => {
    const [box, mock] = [sandbox(), await oauthMock()];
    const remote = { url: mock.url, headersHelper: "touch helper-ran" };
    const write = (edited) =>
      box.write(".mcp.json", { mcpServers: { new: tinyServer(box, "s"), remote, edited, no: remote } });
    write(tinyServer(box, "s"));
    await approve(box, "edited");
    await rejectServer("no", box.host);
    write({ ...tinyServer(box, "s"), timeout: 5000 });
    for (const servers of [[], ["new", "remote", "edited", "no"]]) {
      expect(await findingsIn(box, { servers })).toMatchObject([
        { kind: "pending", severity: "warning", server: "new", line: 3, fix: "mcpyard approve new" },
        { kind: "pending", server: "remote" },
        { kind: "pending", server: "edited" },
        { kind: "rejected", severity: "info", server: "no" },
      ]);
    }
    expect([startsOf(box, "s"), mock.calls, box.exists("helper-ran")]).toEqual([[], [], false]);
  });

  test("a disabled one, and those that it shadows", async () => {
    const box = sandbox();
    const entry = { ...tinyServer(box, "s"), disabled: true };
    saveConfig(box, {
      mcpServers: { s: { command: "other" } },
      projects: { [box.cwd]: { mcpServers: { s: entry } } },
    });
    box.write("~/.claude.json", { mcpServers: { s: entry } });
    expect(await findingsIn(box)).toMatchObject([
      {
        kind: "shadowed",
        severity: "warning",
        message: containing("user entry is shadowed by a different local"),
      },
      { kind: "disabled", fix: "mcpyard enable s" },
      { kind: "shadowed", severity: "info", source: box.path("~/.claude.json") },
    ]);
    expect(startsOf(box, "s")).toEqual([]);
  });

  test("an invalid one", async () => {
    expect(await findingsFor(undefined, { command: "x", args: "y" })).toMatchObject([
      {
        kind: "entry-invalid",
        severity: "error",
        server: "s",
        line: 5,
        message: containing('"args" must be'),
      },
    ]);
  });

  test("a timeout in seconds, a misspelt key and unused keys", async () => {
    expect(await findingsFor({}, { timeout: 30, envFiles: [], autoApprove: [] })).toMatchObject([
      { kind: "entry-warning", message: containing('Did you mean "envFile"?') },
      { kind: "timeout-ignored", message: containing("write 30000") },
      { kind: "keys-ignored", message: expect.stringMatching(/: autoApprove$/) },
    ]);
  });

  test("a literal secret in the project's file, but not a reference to one", async () => {
    const box = sandbox();
    const entry = (token) => ({
      url: "https://corp.invalid/mcp",
      headers: { Authorization: `Bearer ${token}` },
    });
    box.write(".mcp.json", { mcpServers: { literal: entry("CANARY-1234"), reference: entry("${TOKEN}") } });
    expect((await findingsIn(box)).filter(({ kind }) => kind !== "pending")).toMatchObject([
      {
        kind: "literal-secret",
        severity: "error",
        server: "literal",
        message: containing("headers.Authorization"),
      },
    ]);
  });

  test("a name with no entry here is traced to where it is, and nothing else is started", async () => {
    const box = sandbox();
    const projects = { "/elsewhere": { mcpServers: { db: { command: "x" } } } };
    saveConfig(box, { mcpSyncFromClaude: false, mcpServers: { github: tinyServer(box, "s") }, projects });
    box.write("~/.claude.json", { mcpServers: { synced: { command: "x" } } });
    expect(await findingsIn(box, { servers: ["githbu", "db", "synced", "nowhere"] })).toMatchObject([
      { kind: "server-unknown", severity: "error", fix: 'Did you mean "github"?' },
      { kind: "other-project", message: containing("/elsewhere") },
      { kind: "server-unknown", fix: expect.stringContaining("syncFromClaude") },
      { kind: "server-unknown", fix: containing("mcpyard add") },
    ]);
    expect(await findingsIn(box, { servers: ["github"], strictMcpConfig: true })).toMatchObject([
      { kind: "server-unknown", fix: containing("strictMcpConfig") },
    ]);
    expect(startsOf(box, "s")).toEqual([]);
  });
});

describe("starting", () => {
  test("an unset variable", async () => {
    expect(await findingsFor({}, { env: { A: "${NOT_SET}" } })).toMatchObject([
      { kind: "variable-unset", severity: "error", message: "needs NOT_SET, which is not set" },
    ]);
  });

  test("a command that is not on PATH", async () => {
    expect(await findingsFor(undefined, { command: "no-such-program" })).toMatchObject([
      { kind: "command-not-found", severity: "error", message: containing("is not on PATH") },
    ]);
  });

  test("an exit, with the masked end of its stderr", async () => {
    const script = { stderr: "starting\nbad key $API_KEY", exitCode: 3 };
    expect(await findingsFor(script, { env: { API_KEY: "CANARY-1234" } })).toMatchObject([
      { kind: "start-failed", message: "exited with code 3", evidence: ["starting", "bad key ***"] },
    ]);
  });

  test("a failure today, although the cache has its tools", async () => {
    const box = sandbox();
    saveConfig(box, { mcpServers: { s: tinyServer(box, "s") } });
    expect(await findingsIn(box)).toEqual([]);
    tinyServer(box, "s", { exitCode: 1 });
    const { findings, servers } = await diagnose(box.host);
    expect([findings[0].kind, servers[0].checkup.tools]).toEqual(["start-failed", undefined]);
  });

  test("a server that never answers", async () => {
    expect(await findingsFor({ silent: true }, {}, { startTimeoutMs: 200 })).toMatchObject([
      { kind: "start-failed", message: "did not start within 0.2 s" },
    ]);
  });

  test("an address where nothing listens", async () => {
    expect(
      await findingsFor(undefined, { url: `http://127.0.0.1:${await freePort()}/mcp?key=CANARY-1` }),
    ).toMatchObject([{ kind: "start-failed", message: containing("cannot be reached") }]);
  });

  test("a slow start and a banner on stdout", async () => {
    expect(await findingsFor({ stdout: "[dotenv] loaded" }, {}, { slowStartMs: 0 })).toMatchObject([
      { kind: "slow-start", severity: "warning" },
      { kind: "stray-stdout", severity: "warning", evidence: ["[dotenv] loaded"] },
    ]);
  });

  test("a sign-in that is missing, good, no longer accepted, or short of a scope", async () => {
    const [box, mock] = [sandbox(), await oauthMock()];
    saveConfig(box, { mcpServers: { s: { type: "http", url: mock.url } } });
    const signInOf = async () => (await diagnose(box.host)).servers[0].checkup.signIn;
    expect(await findingsIn(box)).toMatchObject([
      { kind: "sign-in-needed", severity: "error", fix: "mcpyard login s" },
    ]);
    expect(await signInOf()).toBe("signed-out");
    await signIn(loadServers(box.host).approved[0], { ...box.host, ...atTheBrowser });
    expect([await findingsIn(box), await signInOf()]).toEqual([[], "signed-in"]);

    const challenge =
      (status, value) =>
      ({ path }) =>
        mock.url.endsWith(path)
          ? new Response(null, { status, headers: { "www-authenticate": value } })
          : undefined;
    mock.intercept = challenge(401, 'Bearer error="invalid_token"');
    expect(await findingsIn(box)).toMatchObject([{ message: "no longer accepts your sign-in" }]);
    mock.intercept = challenge(403, 'Bearer error="insufficient_scope", scope="admin"');
    expect(await findingsIn(box)).toMatchObject([{ kind: "scopes-missing", message: containing("admin") }]);
  });
});

describe("tools", () => {
  test("a listing that is refused", async () => {
    expect(await findingsFor({ refuseListing: true })).toMatchObject([
      { kind: "listing-failed", severity: "error" },
    ]);
  });

  test("none at all", async () => {
    expect(await findingsFor({ tools: [] })).toMatchObject([{ kind: "no-tools" }]);
  });

  test("those that are excluded, hidden, repaired or renamed", async () => {
    const tools = [
      { name: "fine" },
      { name: "broken", inputSchema: { type: "string" } },
      { name: "delete_all" },
      { name: "untyped", inputSchema: {} },
      { name: "files/read" },
    ];
    expect(await findingsFor({ tools }, { excludeTools: ["delete_*"] })).toMatchObject([
      { kind: "tools-excluded", severity: "warning", evidence: [containing("broken: ")] },
      { kind: "tools-hidden", evidence: [containing("delete_all: the entry's excludeTools")] },
      { kind: "tools-repaired", evidence: [containing("untyped: ")] },
      { kind: "tools-renamed", evidence: [containing("files/read: it is offered as mcp__s__files_read_")] },
    ]);
  });

  test("those that take much of a model's context, largest first", async () => {
    const tools = [{ name: "small" }, { name: "large", description: "word ".repeat(9000) }];
    expect(await findingsFor({ tools })).toMatchObject([
      {
        kind: "token-cost",
        evidence: [expect.stringMatching(/^large: about 11\d\d\d/), containing("small")],
      },
    ]);
  });
});
