import { mkdirSync, statSync, symlinkSync } from "node:fs";
import { isRunning } from "@mcpyard/testing";
import { sharingBox } from "@mcpyard/testing/sharing";
import { pidsIn, stub, textOf } from "@mcpyard/testing/upstreams";
import { yardOf } from "@mcpyard/testing/yards";
import { describe, expect, test } from "vitest";

const jsonOf = async (box, ...args) => JSON.parse((await box.run([...args, "--json"])).stdout);
const pidHere = async (box, options = {}) => {
  const yard = await yardOf(box, undefined, options);
  return textOf(await yard.callTool("mcp__s__pid").finally(() => yard.close()));
};

test("share, ps, stop and unshare, as a user meets them", async () => {
  const box = sharingBox({});
  box.write(box.userConfig, { mcpServers: { s: stub(), far: { url: "http://127.0.0.1:1/mcp" } } });
  expect(await box.run(["share", "far"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no process to share"),
  });
  expect((await box.run(["share", "s"])).code).toBe(0);
  expect([await jsonOf(box, "ps"), box.keepers()]).toEqual([[], []]);

  const pid = await box.call("s pid");
  expect(await box.call("s pid")).toBe(pid);
  const [row, ...others] = await jsonOf(box, "ps");
  expect([row, others]).toMatchObject([{ name: "s", pid: Number(pid), callers: 0, folder: box.cwd }, []]);
  expect((await box.run(["ps"])).stdout).toMatch(new RegExp(`^s +${pid} +\\d+ s +0 +30 min `, "m"));
  expect(statSync(box.folder).mode & 0o777).toBe(0o700);
  expect((await box.run(["list"])).stdout).toMatch(/^s +user +stdio, shared/m);
  expect((await jsonOf(box, "get", "s")).shared).toBe(true);
  expect((await jsonOf(box, "doctor", "s")).findings).toContainEqual(
    expect.objectContaining({ kind: "shared", severity: "info" }),
  );
  expect((await box.run(["export", "cursor"])).stdout).toContain('"gateway"');

  expect((await box.run(["stop", "t"])).code).toBe(1);
  expect((await box.run(["stop", "s"])).stdout).toContain(`Stopped "s" (process ${pid})`);
  expect(isRunning(pid)).toBe(false);
  await expect.poll(() => isRunning(row.keeperPid)).toBe(false);

  // A stop that was asked for is no news.
  const next = await box.call("s pid");
  await box.run(["unshare", "s"]);
  expect([isRunning(next), JSON.parse(box.read(box.userConfig)).policy]).toEqual([false, undefined]);
  await box.call("s pid");
  expect(await box.processes()).toEqual([]);
});

test.each(["reconnect s", "disable s", "remove s", "add -f -s user s -- node other.js"])(
  "%s stops the process",
  async (line) => {
    const box = sharingBox({ s: stub() });
    const pid = await pidHere(box);
    expect((await box.run(line.split(" "))).code).toBe(0);
    expect(isRunning(pid)).toBe(false);
    expect(JSON.parse(box.read(box.userConfig)).policy?.s.share).toBe(line === "remove s" ? undefined : true);
  },
);

test("the command line learns once of a crash, whether or not a command was running", async () => {
  const box = sharingBox({ s: stub() });
  process.kill(Number(await box.call("s pid")), "SIGKILL");
  await expect.poll(box.processes).toEqual([]);
  expect(await box.run(["call", "s", "pid"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("was restarted"),
  });
  await box.call("s pid");
  expect((await box.run(["call", "s", "crash"])).stderr).toContain("what the server held is lost");
  await box.call("s pid");
});

test("a running host joins the shared process after share, and leaves it after unshare", async () => {
  const box = sharingBox({ s: stub() }, { s: { share: undefined } });
  const yard = await yardOf(box);
  const pid = () => yard.callTool("mcp__s__pid").then(textOf, (error) => error.code);
  const own = await pid();
  await box.run(["share", "s"]);
  const shared = await box.call("s pid");
  await expect.poll(pid).toBe(shared);
  await box.run(["unshare", "s"]);
  await expect.poll(pid).toMatch(/^\d+$/);
  expect([isRunning(own), await box.processes()]).toEqual([false, []]);
});

describe("who shares", () => {
  test("other terminals and agents do, and the server gets none of their own variables", async () => {
    const box = sharingBox({ s: stub() });
    mkdirSync(box.path("~/bin"));
    function terminal(n) {
      symlinkSync(box.path("~/bin"), box.path(`~/shell-${n}`));
      const names = [
        "TERM",
        "TMUX_PANE",
        "SHLVL",
        "OLDPWD",
        "SSH_TTY",
        "CLAUDECODE",
        "VSCODE_PID",
        "OTHER_API_KEY",
      ];
      const PATH = [box.path(`~/.codex/tmp/codex-arg0x${n}`), box.path(`~/shell-${n}`), box.env.PATH].join(
        ":",
      );
      return { env: { ...Object.fromEntries(names.map((name) => [name, `value-of-terminal-${n}`])), PATH } };
    }
    expect(await pidHere(box, terminal(1))).toBe(await pidHere(box, terminal(2)));
    expect(await box.call("s env name=TMUX_PANE", terminal(3))).toBe("");
  });

  test("a caller with another variable or folder does not, and is told why", async () => {
    const box = sharingBox({ s: stub() });
    const first = await pidHere(box, { env: { AWS_PROFILE: "staging" } });
    const { stdout, stderr } = await box.run(["call", "s", "env", "name=AWS_PROFILE"], {
      env: { AWS_PROFILE: "live" },
    });
    expect([stdout.trim(), stderr]).toEqual(["live", expect.stringContaining("differs in: $AWS_PROFILE")]);
    box.write("sub/file", "");
    expect(await pidHere(box, { cwd: box.path("sub"), env: { AWS_PROFILE: "staging" } })).not.toBe(first);
    expect((await jsonOf(box, "doctor")).findings).toContainEqual(
      expect.objectContaining({ kind: "shared", severity: "warning" }),
    );
  });

  test("projects do only if the entry fixes its folder and its roots", async () => {
    const box = sharingBox({});
    const elsewhere = { cwd: box.path("../other") };
    box.write("../other/.git/HEAD", "");
    box.write("~/notes/a", "");
    const { command, args } = stub();
    async function isOneProcess(entry) {
      box.write(box.userConfig, { mcpServers: { s: entry }, policy: { s: { share: true } } });
      return (await pidHere(box)) === (await pidHere(box, elsewhere));
    }
    expect(await isOneProcess({ command, args })).toBe(false);
    expect(await isOneProcess({ command, args, cwd: "~/notes" })).toBe(false);
    expect(await isOneProcess({ command, args: [...args, box.path("~/notes")], cwd: "~/notes" })).toBe(true);
    expect(await box.call("s roots")).toContain("/notes");
    // The processes of the entry as it was have made way.
    expect((await box.processes()).filter(({ project }) => project === box.cwd)).toHaveLength(1);
  });

  test("a repository, a profile's variable and a host cannot turn it on, and each can turn it off", async () => {
    const box = sharingBox({ s: stub() });
    const [on, off] = [{ "*": { share: true } }, { "*": { share: false } }];
    await pidHere(box, { policy: off });
    await pidHere(box, { env: { MCPYARD_POLICY: JSON.stringify(off) } });
    box.write(".mcp.json", { mcpServers: { s: { ...stub({ pids: "pids" }), share: true } }, policy: on });
    await box.run(["approve", "-y", "s"]);
    await pidHere(box, { policy: on, env: { MCPYARD_POLICY: JSON.stringify(on) } });
    expect([pidsIn(box.path("pids")).length, await box.processes()]).toEqual([1, []]);

    await box.run(["share", "s"]);
    const pid = await pidHere(box);
    expect(await box.processes()).toMatchObject([{ scope: "project", pid: Number(pid) }]);
    await box.run(["reject", "s"]);
    expect(isRunning(pid)).toBe(false);
  });
});
