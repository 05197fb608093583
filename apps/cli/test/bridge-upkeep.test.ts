import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { sandbox } from "@mcpyard/testing";
import { FILES, fileOf } from "@mcpyard/testing/migration";
import { cliPath, startProcess } from "@mcpyard/testing/sandbox";
import { expect, test } from "vitest";

function link(box, name, target) {
  mkdirSync(dirname(box.path(name)), { recursive: true });
  symlinkSync(target, box.path(name));
  return box.path(name);
}

async function programAfterMigrate(box, script, PATH) {
  box.write(FILES.cursor, { mcpServers: { db: { command: "db" } } });
  const options = { cwd: box.cwd, env: { ...box.env, PATH }, input: "" };
  await startProcess(process.execPath, [script, "migrate", "--yes"], options).done;
  const { command, args } = JSON.parse(box.read(FILES.cursor)).mcpServers.db;
  return [command, args[0]];
}

test("a bridge names Node by its link on PATH, which outlives an upgrade, but never by a project's", async () => {
  const box = sandbox();
  const [theirs, node] = ["bin/node", "~/brew/bin/node"].map((name) => link(box, name, process.execPath));
  const PATH = [theirs, box.write("~/other/node", ""), node].map((file) => dirname(file)).join(":");
  expect(await programAfterMigrate(box, cliPath, PATH)).toEqual([node, cliPath]);
});

test("a bridge names nothing in the folder that fnm makes for one shell", async () => {
  const box = sandbox();
  link(box, "~/fnm/bin/node", process.execPath);
  const script = link(box, "~/fnm/bin/mcpyard", cliPath);
  const bin = `${link(box, "~/fnm_multishells/123", box.path("~/fnm"))}/bin`;
  expect(await programAfterMigrate(box, `${bin}/mcpyard`, bin)).toEqual([process.execPath, script]);
});

test.each(["add -f -s user db -e KEY=${NEW_KEY} -- db", "config add policy.db.inheritEnv NEW_KEY"])(
  "after %s, Codex passes the variable on",
  async (line) => {
    const box = sandbox();
    box.write(FILES.codex, fileOf("codex"));
    await box.run(["migrate", "--yes"]);
    expect((await box.run(line.split(" "))).stderr).toContain("Restart Codex");
    expect(box.read(FILES.codex)).toContain('"NEW_KEY"');
  },
);

test.each(["user", "local"])(
  "add says how a migrated client gets a %s server, unless it has it",
  async (scope) => {
    const box = sandbox();
    box.write(FILES.codex, fileOf("codex"));
    await box.run(["migrate", "--yes"]);
    const add = async () => (await box.run(`add -f -s ${scope} late -- late`.split(" "))).stderr;
    const [, advice] = /To give it to Codex: mcpyard (.*)/.exec(await add());
    await box.run(advice.split(" "));
    expect(await add()).toBe("");
    await box.run(["migrate", "--undo"]);
    expect(box.read(FILES.codex)).toMatch(/^mcp_optional_startup_grace_ms[\s\S]*"--only", "late"/);
  },
);

test("a damaged record of migrations does not fail a change that has been made", async () => {
  const box = sandbox();
  box.write("~/.local/state/mcpyard/migrations.json", "{");
  for (const line of ["add db -- db", "share db"])
    expect(await box.run(line.split(" "))).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("damaged"),
    });
});
