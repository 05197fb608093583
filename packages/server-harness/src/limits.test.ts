import { readdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { openHarness } from "@mcpyard/testing/harness";
import { script, scriptedProfile } from "@mcpyard/testing/scripted";
import { expect, test } from "vitest";
import { createHarnessServer } from "./index.js";

const wait = { wait: true };
const described = async (result) => JSON.parse((await result).answer);

test("no more agents run than the limit, even when asked at once or by resuming", async () => {
  const { spawn, use } = await openHarness({ maxLiveSessions: 2 });
  const done = await spawn(script({ answer: "ok" }), wait);
  const results = await Promise.all([1, 2, 3, 4].map(() => spawn(script("hang"))));
  const refusals = results.flatMap(({ refusal }) => refusal ?? []);
  expect(refusals).toEqual(Array(2).fill(expect.stringContaining("maxLiveSessions")));
  const resume = () =>
    use("session_send", { session: done.session, prompt: script({ answer: "again" }), ...wait });
  expect((await resume()).refusal).toContain("maxLiveSessions");
  await use("session_kill", { session: results.find(({ session }) => session).session });
  expect((await resume()).answer).toBe("again");
});

test("the sessions that finished longest ago are evicted, and a running one never is", async () => {
  const { spawn, use } = await openHarness({ maxSessions: 2 });
  const finish = async () => (await spawn(script({ answer: "ok" }), wait)).session;
  const { session: running } = await spawn(script("hang"));
  const [first] = [await finish(), await finish()];
  await use("session_send", { session: first, prompt: script({ answer: "again" }), ...wait });
  const kept = [running, first, await finish()];
  expect((await use("session_list")).sessions.map(({ session }) => session)).toEqual(kept);
  const { folder } = await use("session_status", { session: first });
  await expect.poll(() => readdirSync(dirname(folder)).sort()).toEqual(kept.toSorted());
});

test("a harness at the depth limit refuses", async () => {
  const { spawn } = await openHarness({ env: { MCPYARD_DEPTH: "1" } });
  expect((await spawn(script())).refusal).toContain("maxDepth");
});

test("a child below the depth limit gets a harness, with no wider limits than this one's", async () => {
  const config = { mcp: { harness: { enabled: true, maxDepth: 9 } } };
  const { spawn } = await openHarness({ config, maxDepth: 2, excludeProfiles: ["admin*"] });
  const { args } = await described(spawn(script("describe"), wait));
  const { mcpServers } = JSON.parse(args[0].replace("--mcp-config=", ""));
  expect(mcpServers["mcpyard-harness"].args).toEqual([
    "harness",
    "--max-depth=2",
    "--exclude-profile=admin*",
  ]);
});

test("only enabled profiles that pass the filters are listed or run, and a broken one shows its error", async () => {
  const profiles = [
    scriptedProfile("team/a", { model: "big", description: "Reviews" }),
    scriptedProfile("team/secret"),
    scriptedProfile("other"),
    scriptedProfile("team/off", { harness: { enabled: false } }),
    scriptedProfile("team/broken", { args: "-x" }),
    scriptedProfile("team/lost", { cwd: "nowhere" }),
  ];
  const filters = { includeProfiles: ["team*"], excludeProfiles: ["*secret"] };
  const { box, spawn, use } = await openHarness({ config: { profiles }, ...filters });
  expect((await use("list_profiles")).profiles).toEqual([
    { id: "team/a", provider: "claude-code", model: "big", description: "Reviews", cwd: box.cwd },
    { id: "team/broken", error: expect.stringMatching(/config.json:\d+: "profiles.4.args" must be a list/) },
    { id: "team/lost", provider: "claude-code", error: expect.stringContaining("no such folder") },
  ]);
  for (const profile of ["team/secret", "other", "team/off", "claude"])
    expect((await spawn(script(), { profile })).refusal).toContain("There is no profile");
});

test("a broken profiles list is an error from list_profiles, and mending it needs no restart", async () => {
  const { box, use } = await openHarness({ config: { profiles: { worker: {} } } });
  expect(await use("list_profiles")).toEqual({
    isError: true,
    refusal: expect.stringContaining("must be a list"),
  });
  box.write(box.userConfig, '{ "profiles": [ {');
  expect((await use("list_profiles")).refusal).toContain("config.json:1");
  box.write(box.userConfig, { profiles: [scriptedProfile()] });
  expect((await use("list_profiles")).profiles).toHaveLength(1);
});

test("a caller cannot widen a profile", async () => {
  const { box, spawn, use } = await openHarness({
    config: { profiles: [scriptedProfile("worker", { mode: "plan" })] },
  });
  box.write("~/secret.txt", "private");
  symlinkSync(box.home, box.path("link"));
  const attempts = [
    [{ args: ["--dangerously-skip-permissions"] }, "allowArgs"],
    [{ mode: "bypassPermissions" }, "allowModes"],
    [{ cwd: ".." }, "allowFolders"],
    [{ cwd: "link" }, "allowFolders"],
    [{ cwd: "~" }, "allowFolders"],
    [{ prompt: undefined, file: "link/secret.txt" }, "allowFolders"],
    [{ model: "--permission-mode=auto" }, "plain name"],
    [{ effort: "{file:~/secret.txt}" }, "plain name"],
    [{ env: { A: "b" } }, "Invalid arguments"],
    [{ file: "both.txt" }, "either"],
    [{ prompt: " " }, "empty"],
    [{ prompt: undefined, file: "missing.txt" }, "no such file"],
  ];
  for (const [more, cause] of attempts) expect((await spawn(script(), more)).refusal).toContain(cause);
  expect((await use("session_list")).sessions).toEqual([]);

  const { session } = await spawn(script({ answer: "ok" }), { mode: "plan", ...wait });
  expect((await use("session_send", { session, prompt: "x", mode: "auto" })).refusal).toContain("allowModes");
  expect((await use("session_send", { session, file: "~/secret.txt" })).refusal).toContain("allowFolders");
});

test("a profile can allow arguments, modes and folders", async () => {
  const harness = { allowArgs: true, allowModes: ["auto", "plan"], allowFolders: ["~/other"] };
  const { box, spawn, use } = await openHarness({
    config: { profiles: [scriptedProfile("worker", { harness })] },
  });
  box.write("~/other/sub/prompt.txt", `\uFEFF${script("describe")}`);
  const input = { cwd: "~/other/sub", file: "prompt.txt", mode: "auto", args: ["--bare"], ...wait };
  const first = await spawn(undefined, input);
  expect(await described(first)).toMatchObject({
    cwd: box.path("~/other/sub"),
    args: expect.arrayContaining(["--bare", "--permission-mode=auto"]),
  });
  const next = use("session_send", { session: first.session, file: "prompt.txt", mode: "plan", ...wait });
  expect((await described(next)).args).toContain("--permission-mode=plan");
});

test("an agent that is not installed leaves no session behind", async () => {
  const profiles = [scriptedProfile("worker", { command: "/no/such/agent" })];
  const { spawn, use } = await openHarness({ config: { profiles }, maxLiveSessions: 1 });
  for (const _ of [1, 2]) expect((await spawn("hello")).refusal).toContain("was not found");
  expect((await use("session_list")).sessions).toEqual([]);
});

test("a host supplies its own profiles and adapter, and no config file is needed", async () => {
  const adapter = {
    provider: "parrot",
    command: "/bin/sh",
    format: "cursor",
    blocksProjectServers: false,
    invocation: () => ({ args: ["-c", 'read -r said; printf \'{"said":"%s"}\' "$said"'] }),
    readEvent: ({ said }, report) => Object.assign(report, { answer: said, finished: true }),
  };
  const profiles = [{ id: "worker", provider: "parrot", harness: { enabled: true } }];
  const { spawn } = await openHarness({ config: { profiles: "broken" }, profiles, adapters: [adapter] });
  expect(await spawn("pieces of eight", wait)).toMatchObject({
    answer: "pieces of eight",
    warnings: [expect.stringContaining("may start this project's servers")],
  });
});

test("a limit that is not a positive whole number is refused", () => {
  expect(() => createHarnessServer({ maxSessions: 0 })).toThrow("maxSessions");
});
