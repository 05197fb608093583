// The background process under kills, damage and a full disk, and what it must keep to itself.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "@mcpyard/core";
import { descendantsOf } from "@mcpyard/core/process";
import { cliPath, hasPrograms, isRunning, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { sharingBox } from "@mcpyard/testing/sharing";
import { pidsIn, stub, textOf } from "@mcpyard/testing/upstreams";
import { yardOf } from "@mcpyard/testing/yards";
import { build } from "rolldown";
import { expect, test } from "vitest";

const RESTARTED = { code: 1, stderr: expect.stringContaining("was restarted") };

test("twenty commands at once start one keeper and one server, in a home with a long path", async () => {
  const usual = sandbox();
  const home = join(usual.home, "a very long name ".repeat(10).trim());
  const path = (name) => usual.path(name.replace(/^~/, home));
  const env = { ...usual.env, HOME: home };
  const run = (args) => usual.run(args, { env });
  const long = {
    ...usual,
    path,
    run,
    host: { cwd: usual.cwd, home, env },
    userConfig: path("~/.config/mcpyard/config.json"),
  };
  const box = sharingBox({ s: stub({ pids: "pids" }) }, {}, long);
  const pids = await Promise.all(Array.from({ length: 20 }, () => box.call("s pid")));
  expect([...new Set(pids.map(Number))]).toEqual(pidsIn(box.path("pids")));
  expect([pidsIn(box.path("pids")).length, box.keepers().length]).toEqual([1, 1]);
});

test.each(["SIGKILL", "SIGSTOP"])(
  "after %s of the keeper no server is left, and each caller learns once",
  async (signal) => {
    const box = sharingBox({ s: stub({ stubborn: true }) });
    const [quiet, busy] = [await yardOf(box), await yardOf(box)];
    const pid = await box.call("s pid");
    await quiet.callTool("mcp__s__pid");
    const running = busy.callTool("mcp__s__hang").catch((error) => error);
    await expect.poll(async () => JSON.parse(textOf(await quiet.callTool("mcp__s__seen"))).hanging).toBe(1);
    const [keeper] = box.keepers();
    process.kill(keeper, signal);

    expect(await box.run(["call", "s", "pid"])).toMatchObject(RESTARTED);
    expect((await running).hint).toContain("The call may have run");
    await expect(quiet.callTool("mcp__s__pid")).rejects.toMatchObject({ code: "SERVER_RESTARTED" });
    const next = await box.call("s pid");
    for (const yard of [quiet, busy]) expect(textOf(await yard.callTool("mcp__s__pid"))).toBe(next);
    await expect.poll(() => [keeper, pid].filter(isRunning)).toEqual([]);
    process.kill(Number(next), "SIGKILL");
  },
);

test("the keeper descends from no caller, so it outlasts one whose whole tree is ended", async () => {
  const box = sharingBox({ s: stub() });
  const first = box.start(["call", "s", "hang"]);
  await expect.poll(async () => (await box.processes()).length).toBe(1);
  await expect.poll(() => descendantsOf(first.child.pid)).toEqual([]);
  const pid = await box.call("s pid");
  first.child.kill("SIGKILL");
  await first.done;
  expect(await box.call("s pid")).toBe(pid);
});

test("a newer release replaces the keeper, and the older one then uses the new keeper", async () => {
  const box = sharingBox({ s: stub() });
  const newer = box.path("~/newer");
  cpSync(join(repoRoot, "dist"), newer, { recursive: true });
  for (const name of readdirSync(join(newer, "chunks"))) {
    const file = join(newer, "chunks", name);
    box.write(
      file,
      box
        .read(file)
        .replace(/(["`])\d+\.\d+\.\d+\1/g, (text) => (text.includes(VERSION) ? '"999.0.0"' : text)),
    );
  }
  const env = { ...box.env, XDG_CACHE_HOME: box.path("~/.cache") };
  const pid = await box.call("s pid", { env });
  const [keeper] = box.keepers();
  rmSync(box.path("~/.cache"), { recursive: true });
  const upgraded = startProcess(process.execPath, [join(newer, "mcpyard.cjs"), "call", "s", "pid"], {
    cwd: box.cwd,
    env,
  });
  expect(await upgraded.done).toMatchObject(RESTARTED);
  rmSync(newer, { recursive: true });
  const [successor] = await box.processes();
  expect([isRunning(pid), successor.keeperPid === keeper]).toEqual([false, false]);
  expect(await box.call("s pid", { env })).toBe(`${successor.pid}`);
});

test("a keeper whose folder is deleted ends, and rubbish in that folder stops nothing", async () => {
  const box = sharingBox({ s: stub() });
  const pid = await box.call("s pid");
  const [[keeper], names] = [box.keepers(), readdirSync(box.folder)];
  rmSync(box.folder, { recursive: true });
  await expect.poll(() => [keeper, pid].filter(isRunning)).toEqual([]);
  const socket = names.find((name) => name.startsWith("keeper"));
  box.write(join(box.folder, socket), "\0rubbish");
  mkdirSync(join(box.folder, socket.replace(/\d+$/, "folder")));
  mkdirSync(join(box.folder, "start.lock"));
  expect(await box.call("s pid")).toBe(await box.call("s pid"));
  expect(statSync(box.folder).mode & 0o777).toBe(0o700);
});

test.runIf(hasPrograms("unshare"))(
  "on a full disk calls are shared, and with no room for a socket they say so",
  async () => {
    const box = sharingBox({ s: stub() });
    const state = box.path("~/.local/state");
    mkdirSync(state, { recursive: true });
    const script = `mount -t tmpfs -o size=16k,nr_inodes=$3 tmpfs "$2" && cat /dev/zero > "$2/filler" 2>/dev/null
    "$0" "$1" call s pid; echo; "$0" "$1" call s pid; "$0" "$1" stop >/dev/null`;
    const withInodes = (count) =>
      startProcess("unshare", ["-rm", "sh", "-c", script, process.execPath, cliPath, state, `${count}`], {
        cwd: box.cwd,
        env: box.env,
      }).done;
    expect((await withInodes(100)).stdout).toMatch(/^(\d+)\s+\1\s*$/);
    expect((await withInodes(2)).stderr).toMatch(
      /background process for shared servers cannot start: ENOSPC/,
    );
  },
);

test("a secret is in no command line, listing or file, nor in the keeper's environment", async () => {
  const [given, stranger] = ["planted-4f9a7c2e81", "planted-b06d3e5a97"];
  const box = sharingBox({ s: { ...stub(), env: { API_KEY: "${GIVEN_KEY}" } } });
  const env = { GIVEN_KEY: given, STRANGER_TOKEN: stranger };
  expect(await box.call("s env name=API_KEY", { env })).toBe(given);
  const [keeper] = box.keepers();
  const files = readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  const shown = [
    readFileSync(`/proc/${keeper}/environ`),
    ...[keeper, ...descendantsOf(keeper)].map((pid) => readFileSync(`/proc/${pid}/cmdline`)),
    ...files.map(({ parentPath, name }) => name + readFileSync(join(parentPath, name))),
    JSON.stringify([await box.run(["ps"]), await box.run(["ps", "--json"]), await box.run(["stop"])]),
  ];
  expect(shown.join()).not.toContain("planted");
});

test.runIf(hasPrograms("bwrap"))(
  "a confined server is shared, cannot see the socket, and its refusals reach the caller",
  async () => {
    const box = sharingBox({});
    const program = box.write(
      "server.mjs",
      `${readFileSync(stub().args[0], "utf8")}
    tools.look = async ({ path }) => text(await (await import("node:fs/promises")).readdir(path).catch(() => []));
    tools.get = ({ url }) => fetch(url).then(({ ok }) => ({ ...text(""), isError: !ok }), () => ({ ...text(""), isError: true }));
    let count = 0;
    tools.count = () => text(++count);`,
    );
    const mcpServers = { s: { command: process.execPath, args: [program] } };
    box.write(box.userConfig, { mcpServers, policy: { s: { share: true } } });
    expect(await box.call(`s look path=${box.folder}`)).toContain("keeper-");
    const [{ pid: unconfined }] = await box.processes();
    box.write(box.userConfig, { mcpServers, policy: { s: { share: true, sandbox: { write: ["~"] } } } });
    expect([await box.call("s count"), await box.call("s count"), isRunning(unconfined)]).toEqual([
      "1",
      "2",
      false,
    ]);
    expect(await box.call(`s look path=${box.folder}`)).toBe("[]");
    expect((await box.run(["call", "s", "get", "url=http://127.0.0.1:9999/"])).stderr).toContain(
      "The sandbox refused a connection",
    );
  },
);

test.each(["imports", "bundles"])("a host that %s the library starts the keeper", async (how) => {
  const box = sharingBox({ s: stub() });
  const source = box.write(
    "host.mjs",
    `import { openYard } from ${JSON.stringify(join(repoRoot, "packages/client/dist/index.js"))};
    const yard = await openYard();
    console.log((await yard.callTool("mcp__s__pid")).content[0].text);
    await yard.close();`,
  );
  const bundle = box.path("bundle.mjs");
  if (how === "bundles")
    await build({
      input: source,
      platform: "node",
      external: ["@napi-rs/keyring"],
      resolve: { mainFields: ["module", "main"] },
      output: { file: bundle, codeSplitting: false, minify: true },
    });
  const printed = execFileSync(process.execPath, [how === "bundles" ? bundle : source], {
    cwd: box.cwd,
    env: box.env,
    encoding: "utf8",
  });
  expect(await box.call("s pid")).toBe(printed.trim());
});
