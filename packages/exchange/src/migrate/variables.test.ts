import { execFileSync } from "node:child_process";
import { FILES, servers, setUp } from "@mcpyard/testing/migration";
import { expect, test } from "vitest";

const codex = (lines) => `[mcp_servers.db]\ncommand = "db"\n${lines}\n`;
const opencode = (command, environment) => ({ mcp: { db: { type: "local", command, environment } } });

test.each([
  ["claude", servers({ db: { command: "db", env: { PASSWORD: "$ECRET1" } } })],
  ["codex", codex('env = { PASSWORD = "$ECRET1" }')],
  ["opencode", opencode(["db"], { PASSWORD: "$ECRET1" })],
])("a password of %s's that looks like a variable still arrives", async (client, file) => {
  const box = setUp({ [client]: file });
  await box.migrate();
  expect((await box.resolved("db")).env.PASSWORD).toBe("$ECRET1");
});

test.each([
  ["claude", servers({ db: { command: "db", args: ["--at=${ZONE}"] } }), "--at=${ZONE}"],
  ["vscode", { servers: { db: { command: "db", args: ["--at=${env:ZONE}"] } } }, "--at="],
  ["opencode", opencode(["db", "--at={env:ZONE}"]), "--at="],
])("an argument of %s's whose variable is unset is what it was", async (client, file, expected) => {
  const box = setUp({ [client]: file });
  await box.migrate();
  const argsWith = async (more) =>
    (await box.resolved("db", { env: { ...box.env, ...more } })).definition.args;
  expect([await argsWith({}), await argsWith({ ZONE: "eu" })]).toEqual([[expected], ["--at=eu"]]);
  expect(await box.migrate()).toEqual([`${client} db done db`]);
});

test("a script's own variable stays the script's", async () => {
  const box = setUp({ claude: servers({ db: { command: "sh", args: ["-c", "DIR=/data; echo ${DIR}"] } }) });
  await box.migrate();
  const { definition, env } = await box.resolved("db");
  expect(execFileSync("sh", definition.args, { env, encoding: "utf8" })).toBe("/data\n");
});

test("a server still starts where a variable is unset that was set during the migration", async () => {
  const box = setUp({ opencode: opencode(["db"], { REGION: "{env:ZONE}" }) });
  await box.migrate({ env: { ...box.env, ZONE: "eu" } });
  expect((await box.resolved("db")).env.REGION).toBe("");
});

test("a variable that Codex forwards arrives if it is set, and is otherwise absent", async () => {
  const box = setUp({ codex: codex('env_vars = ["AWS_PROFILE", "MY_TOKEN"]') });
  const env = { ...box.env, AWS_PROFILE: "dev", MY_TOKEN: "abc", DB_TOKEN: "abc" };
  await box.migrate({ env });
  expect(box.read(FILES.codex).match(/AWS_PROFILE|\w+_TOKEN/g)).toEqual(["AWS_PROFILE", "MY_TOKEN"]);
  expect((await box.resolved("db", { env })).env).toMatchObject({ AWS_PROFILE: "dev", MY_TOKEN: "abc" });
  expect((await box.resolved("db")).env).not.toHaveProperty("AWS_PROFILE");
  box.write(
    FILES.opencode,
    opencode(["db"], { AWS_PROFILE: "{env:AWS_PROFILE}", MY_TOKEN: "{env:MY_TOKEN}" }),
  );
  expect(await box.migrate({ clients: ["opencode"] })).toEqual(["opencode db merge db"]);
});

test.each([
  ["claude", servers({ db: { command: "db", env: { DIR: "$HOME" } } })],
  ["cursor", servers({ db: { command: "db", env: { DIR: "$HOME" } } })],
  ["codex", codex('env = { DIR = "$HOME" }')],
  ["opencode", opencode(["db"], { DIR: "$HOME" })],
])("a bare name that %s passed as text stays text", async (client, file) => {
  const box = setUp({ [client]: file });
  const [{ servers: planned }] = (await box.plan()).plans;
  expect(planned[0].notes.map(({ path }) => path)).toEqual(["env.DIR"]);
  await box.migrate();
  expect((await box.resolved("db")).env.DIR).toBe("$HOME");
  expect(box.read(FILES[client])).not.toContain("DOLLAR");
});

test("a bare name that Gemini CLI filled in stays a variable", async () => {
  const box = setUp({ gemini: servers({ db: { command: "db", env: { DIR: "$HOME" } } }) });
  await box.migrate();
  expect((await box.resolved("db")).env.DIR).toBe(box.env.HOME);
});

test("a password that looks like a variable goes to the store, and merges with its equal", async () => {
  const headers = { Authorization: "Bearer $ECRET1", "X-Key": "Token $ECRET2", "X-Api-Key": "$ECRET3" };
  const file = servers({ db: { type: "http", url: "https://db.invalid/mcp", headers } });
  const box = setUp({ claude: file, cursor: file });
  expect(await box.migrate()).toEqual(["claude db move db", "cursor db merge db"]);
  expect(box.read("~/.config/mcpyard/config.json")).not.toMatch(/ECRET[13]/);
  const env = { ...box.env, ECRET1: "another" };
  expect((await box.resolved("db", { env })).definition.headers).toEqual(headers);
});

test.each([
  ["claude", servers({ db: { command: "db", args: ["$${PRICE}"], env: { TOKEN: "$${PRICE}" } } })],
  ["gemini", servers({ db: { command: "db", args: ["$$PRICE"], env: { TOKEN: "$$PRICE" } } })],
  [
    "vscode",
    { servers: { db: { command: "db", args: ["$${env:PRICE}"], env: { TOKEN: "$${env:PRICE}" } } } },
  ],
  ["opencode", opencode(["db", "${env:PRICE}"], { TOKEN: "${env:PRICE}" })],
])("a dollar sign before a placeholder of %s's stays before its value", async (client, file) => {
  const box = setUp({ [client]: file });
  await box.migrate();
  const { definition, env } = await box.resolved("db", { env: { ...box.env, PRICE: "5" } });
  expect([definition.args[0], env.TOKEN]).toEqual(["$5", "$5"]);
});

test("two dollar signs in a password of Gemini CLI's both arrive", async () => {
  const address = "postgres://ann:marker$$word@db.invalid/shop";
  const box = setUp({ gemini: servers({ db: { command: "db", args: [address] } }) });
  await box.migrate();
  expect((await box.resolved("db")).definition.args).toEqual([address]);
  expect(box.leaks()).toEqual([]);
});
