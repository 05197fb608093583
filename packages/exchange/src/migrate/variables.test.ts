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
