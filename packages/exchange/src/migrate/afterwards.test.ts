import { lstatSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { CLIENTS } from "@mcpyard/config/clients";
import { setShare } from "@mcpyard/policy";
import { FILES, fileOf, servers, setUp } from "@mcpyard/testing/migration";
import { loadServers } from "@mcpyard/trust";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { exportToFiles, undoMigration, updateBridges } from "../index.js";

const codexOf = (box) => parseToml(box.read(FILES.codex));

test.each(CLIENTS)("%s's file behind a link stays one, with its mode and its bytes", async (client) => {
  const box = setUp();
  const real = box.write("~/elsewhere/file", fileOf(client), { mode: 0o640 });
  mkdirSync(dirname(box.path(FILES[client])), { recursive: true });
  symlinkSync(real, box.path(FILES[client]));
  expect(await box.migrate()).toEqual([`${client} db move db`]);
  await box.undo();
  expect(lstatSync(box.path(FILES[client])).isSymbolicLink()).toBe(true);
  expect([box.read(real), statSync(real).mode & 0o777]).toEqual([fileOf(client), 0o640]);
});

describe("Codex's wait for its servers", () => {
  const KEY = "mcp_optional_startup_grace_ms";
  const db = "[mcp_servers.db]\ncommand = 'db'";

  test.each([db, `\ufeff#:schema a.json\r\n${db}`, "mcp_servers.db.command = 'db'", `# ${KEY} = 1\n${db}`])(
    "is added to %j, and undone",
    async (text) => {
      const box = setUp({ codex: text });
      expect((await box.plan()).plans[0].addsSetting).toBe(KEY);
      await box.migrate();
      expect(parseToml(box.read(FILES.codex).replace("\ufeff", ""))[KEY]).toBe(10_000);
      expect(box.read(FILES.codex).indexOf("\ufeff#:schema")).toBe(text.indexOf("\ufeff"));
      await box.undo();
      expect(box.read(FILES.codex)).toBe(text);
    },
  );

  test("stays the user's, whether set before or after", async () => {
    const before = setUp({ codex: `${KEY} = 0\n${db}` });
    await before.migrate();
    expect(codexOf(before)[KEY]).toBe(0);
    const after = setUp({ codex: db });
    await after.migrate();
    after.write(FILES.codex, after.read(FILES.codex).replace("10000", "500"));
    await after.undo();
    expect(codexOf(after)[KEY]).toBe(500);
  });

  test("is added to a file that was migrated without it", async () => {
    const box = setUp({ codex: db });
    await box.migrate();
    const migrated = box.read(FILES.codex);
    box.write(FILES.codex, migrated.replace(/.*\n/, ""));
    expect(await box.migrate()).toEqual(["codex db repair db"]);
    expect(box.read(FILES.codex)).toBe(migrated);
  });

  test("comes with an exported bridge, and not with a copy", async () => {
    const box = setUp();
    box.write(box.userConfig, servers({ db: { command: "db" } }));
    await exportToFiles("codex", loadServers(box.host).approved, box.host);
    expect(codexOf(box)[KEY]).toBeUndefined();
    await exportToFiles("codex", [], { ...box.host, gateway: ["mcpyard"] });
    expect(codexOf(box)[KEY]).toBe(10_000);
  });
});

describe("a bridge's variables", () => {
  const more = { AWS_PROFILE: "dev", TMUX: "1", DB_TOKEN: "abc", OTHER_TOKEN: "abc" };
  const passed = (box) =>
    Object.keys(more).filter((name) => codexOf(box).mcp_servers.db.env_vars.includes(name));

  test("grow to all that its server inherits once that is shared, and no further", async () => {
    const box = setUp({ codex: fileOf("codex") });
    const host = { ...box.host, env: { ...box.env, ...more } };
    await box.migrate(host);
    expect([passed(box), (await updateBridges("db", host)).clients]).toEqual([[], []]);
    await setShare("db", true, { ...host, everywhere: true });
    expect(await updateBridges("db", host)).toEqual({ clients: ["codex"], problems: [] });
    expect(passed(box)).toEqual(["AWS_PROFILE", "DB_TOKEN"]);
    expect(await box.migrate(host)).toEqual(["codex db done db"]);
    await box.undo();
    expect(box.read(FILES.codex)).toBe(fileOf("codex"));
  });

  test.each(["codex", "gemini"])(
    "in %s follow an edit of our entry at the next migration",
    async (client) => {
      const box = setUp({ [client]: fileOf(client) });
      await box.migrate();
      box.write(
        box.userConfig,
        servers({ db: { command: "db", args: ["${A_KEY}"], inheritEnv: ["B_KEY"] } }),
      );
      const env = { ...box.env, A_KEY: "marker", B_KEY: "marker" };
      expect(await box.migrate({ env })).toEqual([`${client} db repair db`]);
      expect(["A_KEY", "B_KEY", "marker"].map((word) => box.read(FILES[client]).includes(word))).toEqual([
        true,
        true,
        false,
      ]);
      await box.undo();
      expect(box.read(FILES[client])).toBe(fileOf(client));
    },
  );
});

test("a bridge moves to the copy that migrates again, unless the user has wrapped it", async () => {
  const box = setUp({ cursor: fileOf("cursor") });
  const copy = (folder) => ["node", "mcpyard"].map((name) => box.write(`~/${folder}/${name}`, ""));
  await box.migrate({ program: copy("old") });
  expect(await box.migrate({ program: copy("new") })).toEqual(["cursor db repair db"]);
  expect(box.read(FILES.cursor)).not.toContain("/old/");
  box.write(FILES.cursor, box.read(FILES.cursor).replace(copy("new")[0], box.write("~/wrapper", "")));
  expect(await box.migrate({ program: copy("old") })).toEqual(["cursor db done db"]);
});

describe.each(CLIENTS)("going back to %s", (client) => {
  test("restores a bridge that was renamed, under its new name", async () => {
    const box = setUp({ [client]: fileOf(client) });
    await box.migrate();
    box.write(
      FILES[client],
      box.read(FILES[client]).replace(/(?<=mcp_servers\.)db|(?<=")db(?=":)/g, "store"),
    );
    expect((await undoMigration(box.host)).servers).toMatchObject([{ name: "store", result: "restored" }]);
    expect(box.read(FILES[client])).toMatch(/store[\s\S]*marker-1/);
    expect(box.read(FILES[client])).not.toMatch(/gateway|stood here/);
  });

  test("keeps a variable that was set on the bridge", async () => {
    const box = setUp({ [client]: fileOf(client) });
    await box.migrate();
    const env = client === "opencode" ? "environment" : "env";
    const withLevel = (text) =>
      client === "codex"
        ? text.replace("command =", 'env = { LEVEL = "debug" }\ncommand =')
        : text
            .replace(/"env(ironment)?": \{\},?/, "")
            .replace('"command"', `"${env}": { "LEVEL": "debug" }, "command"`);
    box.write(FILES[client], withLevel(box.read(FILES[client])));
    await box.undo();
    expect(box.read(FILES[client])).toMatch(/API_KEY.*marker-1[\s\S]*LEVEL.*debug/);
    expect(box.read(FILES[client])).not.toMatch(/gateway|stood here/);
  });
});

test("going back names the bridges that stay", async () => {
  const box = setUp({ cursor: fileOf("cursor") });
  await box.migrate();
  await exportToFiles("cursor", [], { ...box.host, gateway: ["mcpyard"] });
  const { servers } = await undoMigration(box.host);
  expect(servers.map(({ name, result }) => `${name} ${result}`)).toEqual(["db restored", "yard bridged"]);
});

describe("an entry whose bridge was given a setting comes back with its comments", () => {
  test("in JSON", async () => {
    const box = setUp({ gemini: fileOf("gemini").replace('"db",', '"db", /* a // b */ "cwd": "/a//b",') });
    await box.migrate();
    box.write(FILES.gemini, box.read(FILES.gemini).replace('"command"', '"trust": true, "command"'));
    await box.undo();
    const text = box.read(FILES.gemini);
    expect(text.match(/(?<=\t)\/[/*].*/g)).toEqual([
      "// the database",
      "/* a // b */",
      '// "API_KEY": "marker-old",',
    ]);
    expect(text).toContain('"trust": true');
  });

  test.each(["[tui]\n", ""])("in TOML, where %j stands between its parts", async (between) => {
    const box = setUp({ codex: fileOf("codex").replace("[mcp_servers.db.env]", "[tui]\n$&") });
    await box.migrate();
    const approved = "\n[mcp_servers.db.tools.read]\napproval_mode = 'approve'\n";
    box.write(FILES.codex, box.read(FILES.codex).replace("[tui]\n", between) + approved);
    await setShare("db", true, { ...box.host, everywhere: true });
    expect((await updateBridges("db", { ...box.host, env: { ...box.env, ZONE: "eu" } })).clients).toEqual([
      "codex",
    ]);
    await box.undo();
    expect(codexOf(box).mcp_servers.db).toEqual({
      command: "db",
      env: { API_KEY: "marker-1" },
      tools: { read: { approval_mode: "approve" } },
    });
    expect(box.read(FILES.codex).match(/#.*/g)).toEqual([
      "# the database",
      "# here",
      '# API_KEY = "marker-old"',
    ]);
  });
});
