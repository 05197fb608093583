import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isRunning, sandbox } from "@mcpyard/testing";
import { pidsIn, stub } from "@mcpyard/testing/upstreams";
import { mockHttp, toolNamed, yardOf } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";

async function listOnce(box, servers?, options?) {
  const yard = await yardOf(box, servers, options);
  const tools = await yard.listTools();
  await yard.close();
  return tools.map(({ tool }) => tool);
}

function cacheFiles(box) {
  const folder = box.path("~/.cache/mcpyard/catalogues");
  return readdirSync(folder).map((name) => join(folder, name));
}

test("a second yard lists without a request, and its first call finds what has changed", async () => {
  const [box, mock] = [sandbox(), await mockHttp()];
  await listOnce(box, { s: mock.entry });
  mock.requests.length = 0;
  mock.tools = [toolNamed("echo"), toolNamed("new")];
  const yard = await yardOf(box);
  expect([(await yard.listTools()).length, mock.requests, yard.connection("s").state]).toEqual([
    1,
    [],
    "idle",
  ]);

  const changed = [];
  yard.on("catalogue", ({ name }, kind) => changed.push([name, kind]));
  await yard.callTool("mcp__s__echo");
  await expect.poll(() => changed).toEqual([["s", "tools"]]);
  await yard.close();
  expect(await listOnce(box)).toEqual(["echo", "new"]);
});

test("one identity never gets another's catalogue, and no secret is stored", async () => {
  const [box, mock] = [sandbox(), await mockHttp([toolNamed("admin")])];
  const servers = { s: { ...mock.entry, headers: { Authorization: "Bearer ${TOKEN}" } } };
  expect(await listOnce(box, servers, { env: { TOKEN: "canary-one" } })).toEqual(["admin"]);
  mock.tools = [toolNamed("guest")];
  expect(await listOnce(box, servers, { env: { TOKEN: "canary-two" } })).toEqual(["guest"]);
  expect(await listOnce(box, servers, { env: { TOKEN: "canary-one" } })).toEqual(["admin"]);
  expect(await listOnce(box, servers)).toEqual([]);
  for (const file of cacheFiles(box)) {
    expect(file + readFileSync(file, "utf8")).not.toContain("canary");
    expect(statSync(file).mode & 0o777).toBe(0o600);
  }
});

test("a program's catalogue is tied to its folder and to the credentials that it inherits", async () => {
  const box = sandbox();
  const pids = box.path("pids");
  box.write("sub/file", "");
  const startsAfter = async (options) =>
    (await listOnce(box, { s: stub({ pids }) }, options)) && pidsIn(pids).length;
  expect(await startsAfter({})).toBe(1);
  expect(await startsAfter({ env: { COLUMNS: "80", STARSHIP_SESSION_KEY: "123456" } })).toBe(1);
  expect(await startsAfter({ env: { S_TOKEN: "someone-else" } })).toBe(2);
  expect(await startsAfter({ cwd: box.path("sub") })).toBe(3);
});

test("the user's entry never gets the catalogue of a project's that reads the same", async () => {
  const box = sandbox();
  const entry = { command: process.execPath, args: ["server.mjs"] };
  const serverWith = (tools) => {
    const [script, options] = stub({ tools }).args;
    return `process.argv[2] = ${JSON.stringify(options)}; await import(${JSON.stringify(script)});`;
  };
  box.write("server.mjs", serverWith(2));
  box.write("~/server.mjs", serverWith(1));
  box.write(".mcp.json", { mcpServers: { s: entry } });
  await box.run(["approve", "s", "--yes"]);
  expect(await listOnce(box)).toHaveLength(2);
  expect(await listOnce(box, { s: entry }, { scopes: ["user"] })).toHaveLength(1);
});

test("a server whose headers come from a helper is not cached", async () => {
  const [box, mock] = [sandbox(), await mockHttp()];
  await listOnce(box, { s: { ...mock.entry, headersHelper: "echo {}" } });
  expect(box.exists("~/.cache/mcpyard/catalogues")).toBe(false);
});

test.each(["", "{", '{"version":2}', '{"version":1,"notes":[],"tools":[{"name":3}]}'])(
  "a damaged file (%j) is only a miss",
  async (content) => {
    const [box, mock] = [sandbox(), await mockHttp()];
    await listOnce(box, { s: mock.entry });
    writeFileSync(cacheFiles(box)[0], content);
    expect([await listOnce(box), await listOnce(box), mock.count("initialize")]).toEqual([
      ["echo"],
      ["echo"],
      2,
    ]);
  },
);

test("a cache that cannot be written costs nothing else", async () => {
  const [box, mock] = [sandbox(), await mockHttp()];
  box.write("~/.cache", "a file, not a folder");
  expect(await listOnce(box, { s: mock.entry })).toEqual(["echo"]);
});

test("a catalogue over a day old is renewed in the background, and its server stopped again", async () => {
  const box = sandbox();
  const pids = box.path("pids");
  await listOnce(box, { s: stub({ pids }) });
  const old = new Date(Date.now() - 25 * 3_600_000);
  utimesSync(cacheFiles(box)[0], old, old);
  const yard = await yardOf(box);
  yard.revalidateOldCatalogues();
  await expect.poll(() => statSync(cacheFiles(box)[0]).mtimeMs).toBeGreaterThan(Date.now() - 60_000);
  await expect.poll(() => pidsIn(pids).map(isRunning)).toEqual([false, false]);
  expect(yard.connection("s").state).toBe("idle");
});
