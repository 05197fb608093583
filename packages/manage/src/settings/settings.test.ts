import { execFileSync } from "node:child_process";
import { chmodSync, statSync } from "node:fs";
import { parseDocument } from "@mcpyard/config";
import { readLogSettings, readUserSettings } from "@mcpyard/config/settings";
import { readPolicy } from "@mcpyard/policy";
import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { addToSetting, listSettings, setSetting, settingKeys, showSetting, unsetSetting } from "./index.js";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const agents = [
  { command: "claude", provider: "claude-code" },
  { command: "codex", provider: "codex" },
];

function setUp(config) {
  const box = sandbox();
  if (config !== undefined) box.write(box.userConfig, config);
  const warnings = [];
  const logger = { debug() {}, info() {}, error() {}, warn: (text) => warnings.push(text) };
  const options = { ...box.host, agents, logger };
  const edit =
    (change) =>
    (key, ...words) =>
      change(key, words, options);
  const text = () => box.read(box.userConfig);
  const edits = { set: edit(setSetting), add: edit(addToSetting), unset: edit(unsetSetting) };
  return { box, options, warnings, text, json: () => parseDocument(text(), "").value, ...edits };
}

const COMMENTED = `\ufeff// mine
{
\t"mcpServers": { "a": { "command": "x", "args": [1.10] } }, // stays
\t"profiles": [
\t\t// first
\t\t{ "id": "one", "provider": "codex" },
\t\t{
\t\t\t"id": "two", // second
\t\t\t"provider": "codex",
\t\t\t"model": "old", /* why */
\t\t\t"servers": [
\t\t\t\t"a", // needed
\t\t\t],
\t\t},
\t],
}
`.replaceAll("\n", "\r\n");

test("an edit inside a profile changes only its own bytes, and undoing it restores the file", async () => {
  const { set, add, unset, text } = setUp(COMMENTED);
  await set("profiles.two.model", "new");
  expect(text()).toBe(COMMENTED.replace('"old"', '"new"'));
  await set("profiles.two.model", "old");
  await add("profiles.two.servers", "a", "b");
  expect(text()).toBe(COMMENTED.replace("// needed", '// needed\r\n\t\t\t\t"b",'));
  await unset("profiles.two.servers", "b");
  await set("profiles.three.provider", "claude-code");
  expect(text()).toContain('\t\t},\r\n\t\t{\r\n\t\t\t"id": "three",\r\n');
  await unset("profiles.three");
  expect(text()).toBe(COMMENTED);
  expect((await unset("profiles.two.mode")).changed).toBe(false);
  expect((await set("profiles.two.model", "old")).changed).toBe(false);
});

test("the config's own readers see what was set", async () => {
  const { set, add, options, box } = setUp();
  await set("log.arguments", "yes");
  await set("mcp.harness.maxDepth", "3");
  await set("profiles.claude.model", "4.5");
  await set('profiles."a.b"', '{"provider": "codex", "args": [1.10]}');
  await add('profiles."a.b".args', "-c", "x,y", "-c");
  await set("policy.github.inheritEnv", "GH_TOKEN");
  await set("callers.ci.policy.github.tools.@writes", "deny");
  expect(readLogSettings(options).arguments).toBe(true);
  const { mcp, profiles, problems } = readUserSettings(box.host);
  expect([mcp, problems]).toEqual([{ harness: { maxDepth: 3 } }, []]);
  expect(profiles.map(({ profile }) => profile)).toEqual([
    { id: "claude", provider: "claude-code", model: "4.5" },
    { id: "a.b", provider: "codex", args: ["1.10", "-c", "x,y", "-c"] },
  ]);
  const { layers, callerLayers } = readPolicy(options);
  expect(layers.map(({ policy }) => policy)).toContainEqual({ github: { inheritEnv: ["GH_TOKEN"] } });
  expect(callerLayers[0].policy).toEqual({ github: { tools: { "@writes": "deny" } } });
  expect(statSync(box.path(box.userConfig)).mode & 0o777).toBe(0o600);
});

test("every key that has choices takes each of them", async () => {
  const { set, options } = setUp({ profiles: [{ id: "NAME", provider: "codex" }] });
  const keys = settingKeys().filter(({ choices, key }) => choices.length > 0 && !key.endsWith("provider"));
  expect(keys.length).toBeGreaterThan(20);
  for (const { key, choices } of keys)
    for (const choice of choices) {
      await set(key, choice);
      expect(`${showSetting(key, options)}`).toBe(choice);
    }
});

test.each([
  ["defer", ["true"], 'Did you mean "mcp.gateway.defer"?'],
  ["mcp.gatway.defer", ["true"], 'Did you mean "mcp.gateway.defer"?'],
  ["mcp.skills.dir", ["x"], 'Did you mean "mcp.skills.dirs"?'],
  ["profile.one.model", ["x"], 'Did you mean "profiles.one.model"?'],
  ["profiles.onw.model", ["x"], 'Did you mean "one"? To make it, set profiles.onw.provider first.'],
  ["mcpServers.a.command", ["x"], "adding and removing"],
  ["log..enabled", ["true"], "joined by dots"],
  ["profiles.one.env.__proto__", ["x"], "is not a setting"],
  ["log.constructor", ["x"], '"log" has: enabled, arguments'],
  [`log.${"a.".repeat(600)}a`, ["x"], "is not a setting"],
  ["log.enabled", [TOKEN], "must be true or false"],
  ["log.enabled", [], "needs a value"],
  ["log", ["false"], "log.enabled, log.arguments"],
  ["log", ['{"argumants": true}'], 'Did you mean "arguments"?'],
  ["log", [`{"enabled": ${TOKEN}}`], "the value:1"],
  ["log", ['{"enabled": true, "enabled": false}'], "is given twice"],
  ["mcp.harness.maxDepth", ["0"], "must be at least 1"],
  ["mcp.transport", [TOKEN], 'must be "http" or "stdio"'],
  ["mcp.skills.dirs", [""], "empty path"],
  ["profiles", ["{}"], "one profile at a time"],
  ["profiles.one", ['{"id": "two"}'], 'another "id"'],
  ["profiles.new.provider", ["claude"], '"profiles.new.provider" must be one of claude-code, codex'],
  ["profiles.one.model", ["two", "words"], "takes one value"],
  ["profiles.one.servers", ["a,b"], "a word of its own"],
  ["profiles.one.servers", ["[a]"], "a word of its own"],
  ["profiles.one.policy.a.tools.@write", ["deny"], "neither @writes"],
  ["policy.a.tools.b", ["block"], '"allow", "ask" or "deny"'],
  ["callers.ci.except", ["bare"], "token:NAME"],
])("%s %j is refused, and nothing is written", async (key, words, says) => {
  const { set, text } = setUp(COMMENTED);
  const error = await set(key, ...words).catch((thrown) => thrown);
  expect(`${error.message} ${error.hint}`).toContain(says);
  expect(`${error.message} ${error.hint}`).not.toContain(TOKEN);
  expect(text()).toBe(COMMENTED);
});

test("a file that does not parse is left alone, but wrong settings can be mended one by one", async () => {
  const broken = setUp('{"log": {');
  await expect(broken.set("log.enabled", "true")).rejects.toMatchObject({ code: "CONFIG_SYNTAX" });
  expect(broken.text()).toBe('{"log": {');

  const { set, unset, json } = setUp({ mcp: { transport: "x", enabled: 3, gatway: {} } });
  await expect(set("mcp.transport", "y")).rejects.toMatchObject({ code: "CONFIG_INVALID" });
  await set("mcp.transport", "stdio");
  await unset("mcp.enabled");
  await unset("mcp.gatway");
  expect(json()).toEqual({ mcp: { transport: "stdio" } });
});

test("removing never widens: an emptied list and an emptied sandbox stay, and a profile keeps its provider", async () => {
  const { unset, json, options } = setUp({
    profiles: [{ id: "one", provider: "codex", servers: ["a"] }],
    policy: { a: { sandbox: { net: ["x.test"] } } },
  });
  await expect(unset("profiles.one.servers", "a", "b")).rejects.toThrow("none was removed");
  await expect(unset("profiles.one.provider")).rejects.toMatchObject({ code: "CONFIG_INVALID" });
  await unset("profiles.one.servers", "a");
  await unset("policy.a.sandbox.net");
  expect(json().profiles[0].servers).toEqual([]);
  expect(listSettings(options)["policy.a.sandbox"]).toEqual({});
});

test("a folder means what it did where it was typed, and the default folder of skills stays in use", async () => {
  const { box, add, unset, json, warnings } = setUp({});
  box.write("~/.config/mcpyard/skills/a/SKILL.md", "");
  box.write("here/b/SKILL.md", "");
  await add("mcp.skills.dirs", "here", "~/gone", '{"dir": "here/b", "include": ["x"]}');
  await add("mcp.skills.dirs", "./here/", box.path("~/gone"));
  const nested = { dir: box.path("here/b"), include: ["x"] };
  expect(json().mcp.skills.dirs).toEqual(["skills", box.path("here"), "~/gone", nested]);
  expect(warnings[0]).toBe("~/gone does not exist");
  await unset("mcp.skills.dirs", "here/b", "skills", box.path("~/gone"));
  expect(json().mcp.skills.dirs).toEqual([box.path("here")]);
});

test("no secret is shown, wherever it stands", () => {
  const tool = { name: "t", url: "https://a.test/?key=hunter2", headers: { "X-Own": "hunter2" } };
  const profile = {
    id: "one",
    provider: "codex",
    apiKey: "hunter2",
    args: ["--token", "hunter2"],
    env: { ANY: "hunter2", PIN: 424242, OTHER: "${OTHER}" },
    mcp: { passthrough: { tools: [tool] } },
    policy: { a: { tools: { get_token: "deny" } } },
  };
  const misfit = { id: "two", env: ["A=hunter2"], args: "--token hunter2", model: TOKEN };
  const { options } = setUp({ profiles: [profile, misfit], mcp: { passthrough: { tools: [tool] } } });
  const settings = listSettings(options);
  const shown = [
    settings,
    ...["profiles", "mcp", "profiles.one.env.ANY"].map((key) => showSetting(key, options)),
  ];
  expect(JSON.stringify(shown)).not.toMatch(/hunter2|424242|ghp_a1/);
  expect(settings).toMatchObject({
    "profiles.one.env.OTHER": "${OTHER}",
    "profiles.one.policy.a.tools.get_token": "deny",
    "profiles.one.args": ["--token", "***"],
  });
});

test("a config that gains a secret becomes private, and one that git could commit gains none", async () => {
  const { box, set, text } = setUp({});
  const mode = () => statSync(box.path(box.userConfig)).mode & 0o777;
  chmodSync(box.path(box.userConfig), 0o644);
  await set("profiles.codex.env.API_KEY", "${API_KEY}");
  expect(mode()).toBe(0o644);
  await set("profiles.codex.env.API_KEY", "hunter2");
  expect(mode()).toBe(0o600);

  execFileSync("git", ["init", "-q"], { cwd: box.path("~/.config"), env: box.env });
  await expect(set("profiles.codex.env.GH", TOKEN)).rejects.toMatchObject({ code: "SECRET_IN_PROJECT" });
  expect(text()).not.toContain(TOKEN);
});

test("edits at the same time all arrive", async () => {
  const { add, json } = setUp();
  const names = Array.from({ length: 12 }, (_, index) => `s${index}`);
  await Promise.all(names.map((name) => add("profiles.codex.servers", name)));
  expect(json().profiles.map(({ servers }) => servers.sort())).toEqual([names.sort()]);
});
