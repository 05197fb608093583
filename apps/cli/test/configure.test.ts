import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { sandbox } from "@mcpyard/testing";
import { bundleOf } from "@mcpyard/testing/bundles";
import { expect, test } from "vitest";

const json = async (box, ...args) => JSON.parse((await box.run([...args, "--json"])).stdout);
const localEntries = (box) => JSON.parse(box.read(box.userConfig)).projects[box.cwd].mcpServers;

test("add takes the command lines that servers' READMEs give for Claude Code", async () => {
  const box = sandbox();
  const url = "https://h.invalid/mcp";
  await Promise.all([
    box.run(["mcp", "add", "fs", "-e", "A=1", "B=x=y", "--", "npx", "-y", "pkg", "--help", "-s"]),
    box.run([
      "mcp",
      "add",
      "--transport",
      "http",
      "gh",
      url,
      "--header",
      "Authorization: Bearer t",
      "--client-id",
      "1.0",
    ]),
    box.run([
      "mcp",
      "add-json",
      "weather",
      JSON.stringify({ mcpServers: { other: { type: "sse", url, note: "kept" } } }),
    ]),
  ]);
  expect(localEntries(box)).toEqual({
    fs: { type: "stdio", command: "npx", args: ["-y", "pkg", "--help", "-s"], env: { A: "1", B: "x=y" } },
    gh: { type: "http", url, headers: { Authorization: "Bearer t" }, oauth: { clientId: "1.0" } },
    weather: { type: "sse", url, headers: {}, note: "kept" },
  });
});

test("add refuses a slip that could never start, and names it", async () => {
  const box = sandbox();
  const slips = [
    ["without its scheme", "x", "mcp.example.com/mcp"],
    ["typographic dash", "x", "\u2014", "npx", "pkg"],
    ["command is missing", "--", "npx", "-y", "pkg"],
    ["not a command", "x", "--", "A=1", "server"],
    ["before its URL", "https://h.invalid/mcp", "x"],
    ["no token", "x", "https://h.invalid/mcp", "-H", "Authorization: Bearer "],
  ];
  for (const [cause, ...args] of slips)
    expect(await box.run(["add", ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    });
  expect(box.exists(box.userConfig)).toBe(false);
});

test("a project entry goes from pending, through a digest, to enabled, and back on an edit", async () => {
  const box = sandbox();
  const added = await box.run(["add", "-s", "project", "corp", "--", "node", "corp.js"]);
  expect(added.stderr).toContain("mcpyard approve corp");
  const row = { name: "corp", scope: "project", source: box.path(".mcp.json"), transport: "stdio" };
  expect(await box.run(["approve", "corp"], { input: "y\n" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("node corp.js"),
  });
  expect((await box.run(["approve", "corp", "--yes", "--digest", ""])).code).toBe(1);
  expect(await json(box, "list")).toEqual([{ ...row, state: "pending" }]);
  const { digest } = await json(box, "get", "corp");
  expect((await box.run(["approve", "corp", "--digest", digest])).code).toBe(0);
  expect(await json(box, "list")).toEqual([{ ...row, state: "enabled" }]);
  box.write(".mcp.json", box.read(".mcp.json").replace("corp.js", "other.js"));
  expect((await box.run(["approve", "corp"])).stderr).toContain('- args: ["corp.js"]\n+ args: ["other.js"]');
});

test("remove finds the scope, and asks when there are two", async () => {
  const box = sandbox();
  box.write(".mcp.json", { a: { command: "x" } });
  box.write(box.userConfig, { mcpServers: { a: { command: "x" } } });
  expect(await box.run(["remove", "a"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("project, user"),
  });
  await box.run(["remove", "a", "-s", "project"]);
  expect((await box.run(["remove", "a"])).stdout).toContain("from user scope");
  expect(await json(box, "list")).toEqual([]);
});

test("no output shows a secret", async () => {
  const box = sandbox();
  const uri = "postgresql://u:CANARY@db.invalid/x";
  const results = [
    await box.run(["add", "db", "-e", `DATABASE_URI=${uri}`, "--", "db", uri, "--token", "CANARY"]),
  ];
  const others = [
    ["get", "db"],
    ["get", "db", "--json"],
    ["list"],
    ["add", "x", "y", "--key=CANARY"],
    ["add-json", "x", '{"a":CANARY}'],
  ];
  results.push(...(await Promise.all(others.map((args) => box.run(args)))));
  expect(results[1].stdout).toContain("postgresql://u:***@db.invalid/x");
  expect(JSON.stringify(results)).not.toContain("CANARY");
});

test("list shows a broken entry and a broken file beside the rest, as plain text", async () => {
  const box = sandbox();
  box.write(".mcp.json", { mcpServers: { "日本\x1b[2J": { command: "x" }, bad: { args: [] } } });
  box.write(box.userConfig, "{\n,");
  const { stdout, stderr, code } = await box.run(["list"]);
  expect(stdout.split("\n")).toEqual([
    "NAME           SCOPE    TRANSPORT  STATE             TARGET",
    "日本\\u001b[2J  project  stdio      pending approval  x",
    'bad            project  -          invalid           needs a "command" or a "url"',
    "",
  ]);
  expect(stderr).toContain(`${box.userConfig}:2: `);
  expect(stderr).toContain("mcpyard approve '日本\\u001b[2J'");
  expect(code).toBe(0);
});

test("--mcp-config goes before or after the command", async () => {
  const box = sandbox();
  box.write("~/.claude.json", { mcpServers: { synced: { command: "x" } } });
  const names = async (...args) => (await json(box, ...args)).map(({ name }) => name);
  const [a, b] = ['{"a":{"command":"x"}}', box.write("b.json", { mcpServers: { b: { command: "x" } } })];
  expect(await names("--mcp-config", a, "mcp", "list", "--mcp-config", b)).toEqual(["b", "a", "synced"]);
  expect(await names("mcp", "--strict-mcp-config", "list", `--mcp-config=${a}`)).toEqual(["a"]);
  await box.run(["sync", "off"]);
  expect(await names("list")).toEqual([]);
});

test.each([
  [["lsit"], 2, "Did you mean list?"],
  [["add", "a", "-y", "npx"], 2, "go after --"],
  [["add", "a", "-e", "NOPE", "--", "x"], 2, "KEY=VALUE"],
  [["get", "gihtub"], 1, 'Did you mean "github"?'],
  [["list", "--mcp-config", "missing.json"], 1, "no such file"],
  [["add", "-s", "project", "a", "-e", "API_KEY=abcdef", "--", "x"], 1, "--scope local"],
])("%j exits with %i and names the cause", async (args, code, text) => {
  const box = sandbox();
  box.write(".mcp.json", { github: { command: "x" } });
  const result = await box.run(args);
  expect(result).toMatchObject({ code, stderr: expect.stringContaining(text) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test("thirty adds at once all land", async () => {
  const box = sandbox();
  const names = Array.from({ length: 30 }, (_, index) => `s${index}`);
  const results = await Promise.all(names.map((name) => box.run(["add", name, "--", "x"])));
  expect(results.map(({ code }) => code)).toEqual(names.map(() => 0));
  expect(Object.keys(localEntries(box)).sort()).toEqual(names.sort());
});

test("an add that is killed while it holds the lock loses nothing and blocks nobody", async () => {
  const box = sandbox();
  // Large enough that the write is still under way when the signal arrives.
  const before = box.read(
    box.write(box.userConfig, { mcpServers: { kept: { command: "x" } }, notes: "n".repeat(20e6) }),
  );
  const folder = dirname(box.userConfig);
  const victim = box.start(["add", "victim", "--", "x"]);
  await expect
    .poll(() => box.exists(`${box.userConfig}.lock`) && readdirSync(`${box.userConfig}.lock`).length, {
      interval: 1,
    })
    .toBe(1);
  victim.child.kill("SIGKILL");
  expect((await victim.done).signal).toBe("SIGKILL");
  expect(box.read(box.userConfig).startsWith(before.slice(0, -3))).toBe(true);
  expect((await box.run(["add", "next", "--", "x"])).code).toBe(0);
  expect(Object.keys(localEntries(box))).toContain("next");
  expect(readdirSync(folder)).toEqual(["config.json"]);
});

test("remove forgets a client secret, and remove and add --force delete a bundle's files", async () => {
  const box = sandbox();
  const credentials = () => box.read("~/.local/state/mcpyard/credentials.json");
  const env = { MCPYARD_CLIENT_SECRET: "CANARY" };
  await box.run(["add", "api", "https://h.invalid/mcp", "--client-id", "app", "--client-secret"], { env });
  expect(credentials()).toContain("CANARY");
  expect(box.read(box.userConfig)).not.toContain("CANARY");
  await box.run(["remove", "api"]);
  expect(credentials()).not.toContain("CANARY");

  const manifests = () =>
    readdirSync(box.path("~/.local/share"), { recursive: true }).filter((path) =>
      path.endsWith("manifest.json"),
    );
  for (const undo of [
    ["remove", "b"],
    ["add", "b", "--force", "--", "x"],
  ]) {
    await box.run(["add-mcpb", box.write("b.mcpb", await bundleOf()), "--name", "b"]);
    expect(manifests()).toHaveLength(1);
    await box.run(undo);
    expect(manifests()).toEqual([]);
  }
});
