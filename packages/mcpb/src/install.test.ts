import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
import { addServer, loadConfig, removeServer, resolveServer } from "@mcpyard/config";
import { forgetServer } from "@mcpyard/manage";
import { sandbox } from "@mcpyard/testing";
import { bundleOf, manifestOf, zipOf } from "@mcpyard/testing/bundles";
import { describe, expect, test } from "vitest";
import { planBundle } from "./index.js";
import { removeBundle } from "./remove.js";

const CREDENTIALS = "~/.local/state/mcpyard/credentials.json";
const configurable = (more) =>
  manifestOf({
    user_config: {
      key: { type: "string", sensitive: true, required: true },
      limit: { type: "number", min: 1, max: 9, default: 5 },
      dir: { type: "directory" },
      on: { type: "boolean" },
    },
    launch: {
      env: Object.fromEntries(["key", "limit", "dir", "on"].map((key) => [key, `\${user_config.${key}}`])),
    },
    ...more,
  });
const settings = { key: "hunter2-marker" };

const plan = async (box, manifest, options) =>
  planBundle(box.write("b.mcpb", await bundleOf(manifest)), { ...box.host, ...options });
async function install(box, manifest, options) {
  const planned = await plan(box, manifest, options);
  await planned.install();
  return planned;
}
const entryOf = (box) => loadConfig(box.host).entries[0];
const envOf = async (box) =>
  (await resolveServer({ ...entryOf(box), folder: box.cwd, projectRoot: box.cwd }, box.host)).definition.env;
const stored = (box) => readdirSync(box.path("~/.local/share/mcpyard/bundles")).sort();
const secrets = (box) => Object.values(JSON.parse(box.read(CREDENTIALS)).secrets);
const filesOf = ({ folder }) => [basename(folder), `${basename(folder)}.json`];

describe("settings", () => {
  test("a sensitive one is in the credential store, and nowhere else", async () => {
    const box = sandbox();
    const planned = await install(box, configurable(), {
      settings: { key: " hunter2-marker\n", dir: "~/a", on: "Yes" },
    });
    expect(await envOf(box)).toEqual({ key: "hunter2-marker", limit: "5", dir: box.path("~/a"), on: "true" });
    expect(secrets(box)).toEqual(["hunter2-marker"]);
    const elsewhere = box.read(box.userConfig) + box.read(`${planned.folder}.json`) + JSON.stringify(planned);
    expect(elsewhere).not.toContain("hunter2");
  });

  test.each([
    [{}, "BUNDLE_SETTING_MISSING"],
    [{ key: "" }, "BUNDLE_SETTING_MISSING"],
    [{ ...settings, limt: 2 }, "BUNDLE_SETTING_UNKNOWN"],
    [{ ...settings, limit: 10 }, "BUNDLE_SETTING_INVALID"],
    [{ ...settings, limit: "1,5" }, "BUNDLE_SETTING_INVALID"],
    [{ ...settings, on: "maybe" }, "BUNDLE_SETTING_INVALID"],
    [{ key: ["a", "b"] }, "BUNDLE_SETTING_INVALID"],
  ])("%j is refused", async (given, code) => {
    await expect(plan(sandbox(), configurable(), { settings: given })).rejects.toMatchObject({ code });
  });

  test("a person is asked until the answer will do", async () => {
    const box = sandbox();
    const answers = { key: [[], ["k1234"]], limit: [["99"], ["2"]], dir: [[]] };
    await install(box, configurable(), {
      settings: { on: false },
      ask: async ({ key }) => answers[key].shift(),
    });
    expect(await envOf(box)).toEqual({ key: "k1234", limit: "2", on: "false" });
  });
});

describe("installing again", () => {
  test("upgrades, keeps the settings and the user's additions, and deletes the old version", async () => {
    const box = sandbox();
    await install(box, configurable(), { settings: { ...settings, limit: 7 } });
    const { definition } = entryOf(box);
    const edited = { ...definition, timeout: 5000, env: { ...definition.env, MINE: "1" } };
    await addServer("demo", edited, { ...box.host, scope: "local", ifExists: "replace" });
    const second = await install(box, configurable({ version: "2.0.0" }));
    expect(second.upgradeFrom).toBe("1.0.0");
    expect(await envOf(box)).toEqual({ ...settings, limit: "7", MINE: "1" });
    expect(entryOf(box).definition).toMatchObject({ timeout: 5000, cwd: second.folder });
    expect([stored(box), secrets(box)]).toEqual([filesOf(second), [settings.key]]);
  });

  test("a secret stays one, even if the new manifest no longer calls it sensitive", async () => {
    const box = sandbox();
    await install(box, configurable(), { settings });
    await install(box, configurable({ user_config: { key: { type: "string" } } }));
    expect(await envOf(box)).toEqual(settings);
    expect(box.read(box.userConfig)).not.toContain(settings.key);
  });

  test("another bundle takes the name only by force, and none of the secrets", async () => {
    const box = sandbox();
    await install(box, configurable(), { settings });
    const other = configurable({ name: "other" });
    await expect(plan(box, other, { name: "demo" })).rejects.toMatchObject({ code: "SERVER_EXISTS" });
    await expect(plan(box, other, { name: "demo", force: true })).rejects.toMatchObject({
      code: "BUNDLE_SETTING_MISSING",
    });
    const forced = await install(box, other, { name: "demo", force: true, settings: { key: "new-key" } });
    expect([stored(box), secrets(box)]).toEqual([filesOf(forced), ["new-key"]]);
  });

  test.each(["the config cannot be written", "it is cancelled", "the file is swapped"])(
    "the old version stays whole if %s",
    async (trouble) => {
      const box = sandbox();
      const first = await install(box, configurable(), { settings });
      const second = await plan(box, configurable({ version: "2" }), { settings: { key: "new-key" } });
      const stop = new AbortController();
      if (trouble.includes("config")) box.write(box.userConfig, `${box.read(box.userConfig)} oops`);
      if (trouble.includes("swapped")) box.write("b.mcpb", await bundleOf());
      const config = box.read(box.userConfig);
      const onProgress = () => trouble.includes("cancelled") && stop.abort();
      await expect(second.install({ signal: stop.signal, onProgress })).rejects.toThrow();
      expect([box.read(box.userConfig), stored(box), secrets(box)]).toEqual([
        config,
        filesOf(first),
        [settings.key],
      ]);
    },
  );
});

describe("what the server has saved", () => {
  async function installFiles(box, version, files, before) {
    const path = box.write("b.mcpb", await bundleOf(manifestOf({ version }), Object.entries(files)));
    const planned = await planBundle(path, box.host);
    before?.();
    await planned.install();
    return planned.folder;
  }
  const treeOf = (folder) =>
    Object.fromEntries(
      readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((item) => item.isFile() && !/^(manifest.json|server.js)$/.test(item.name))
        .map((item) => `${item.parentPath}/${item.name}`)
        .map((path) => [path.slice(folder.length + 1), readFileSync(path, "utf8")]),
    );
  const first = { "lib/a.js": "a1", "old/b.js": "b1", "seed.json": "[]", "both.json": "1", shape: "file" };
  const second = {
    "lib/a.js": "a2",
    "seed.json": "[]",
    "both.json": "2",
    "shape/c.js": "c2",
    "new.db": "empty",
  };
  const saved = { "lib/notes.txt": "mine", "seed.json": "[1]", "both.json": "mine", "new.db": "mine" };
  async function livedIn() {
    const box = sandbox();
    const folder = await installFiles(box, "1.0.0", first);
    for (const [path, text] of Object.entries(saved)) box.write(`${folder}/${path}`, text);
    return { box, folder };
  }

  test("outlives a reinstall and an upgrade, in the same folder, and the old version's files do not", async () => {
    const { box, folder } = await livedIn();
    await installFiles(box, "1.0.0", first);
    expect(treeOf(folder)).toEqual({ ...first, ...saved });
    expect(await installFiles(box, "2.0.0", second)).toBe(folder);
    const kept = { "both.json.kept": "mine", "new.db.kept": "mine" };
    expect(treeOf(folder)).toEqual({ ...second, "lib/notes.txt": "mine", "seed.json": "[1]", ...kept });
  });

  test("is as it was after an upgrade that fails at its last step", async () => {
    const { box, folder } = await livedIn();
    const spoil = () => box.write(box.userConfig, `${box.read(box.userConfig)} oops`);
    await expect(installFiles(box, "2.0.0", second, spoil)).rejects.toMatchObject({ code: "CONFIG_SYNTAX" });
    expect(treeOf(folder)).toEqual({ ...first, ...saved });
  });

  test("is never written or deleted through a link that the server made", async () => {
    const box = sandbox();
    const folder = await installFiles(box, "1.0.0", {});
    symlinkSync(dirname(box.write("~/outside/a.js", "mine")), `${folder}/lib`);
    await installFiles(box, "2.0.0", second);
    expect([box.read("~/outside/a.js"), box.read(`${folder}/lib/a.js`)]).toEqual(["mine", "a2"]);
  });
});

test("a secret in arguments needs a yes, or force", async () => {
  const box = sandbox();
  const manifest = configurable({ launch: { args: ["${user_config.key}"] } });
  await expect(install(box, manifest, { settings })).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
  expect(box.exists(box.userConfig)).toBe(false);
  await (await plan(box, manifest, { settings })).install({ isConfirmed: true });
  expect((await install(box, manifest, { force: true })).upgradeFrom).toBe("1.0.0");
});

describe("removing", () => {
  test("deletes the files and the secrets, once no entry uses them", async () => {
    const box = sandbox();
    const { folder } = await install(box, configurable(), { settings });
    const entry = entryOf(box);
    await addServer("copy", entry.definition, { ...box.host, scope: "user" });
    await removeServer("demo", { ...box.host, scope: "local" });
    expect(await removeBundle(entry, box.host)).toEqual([]);
    await removeServer("copy", { ...box.host, scope: "user" });
    expect(await removeBundle({ ...entry, scope: "project" }, box.host)).toEqual([]);
    expect(await removeBundle(entry, box.host)).toEqual([folder]);
    expect([stored(box), secrets(box)]).toEqual([[], []]);
  });

  test("an entry that has become invalid takes its bundle with it", async () => {
    const box = sandbox();
    await install(box, configurable(), { settings });
    box.write(box.userConfig, box.read(box.userConfig).replace('"command"', '"comand"'));
    await expect(plan(box, configurable(), { force: true })).rejects.toMatchObject({
      code: "SERVER_INVALID",
    });
    await forgetServer("demo", box.host);
    expect([stored(box), secrets(box)]).toEqual([[], []]);
  });

  test("deletes nothing outside the data folder, whatever an entry or a link says", async () => {
    const box = sandbox();
    const { folder } = await install(box);
    const precious = dirname(box.write("~/precious-0123456789ab/file", "x"));
    symlinkSync(precious, `${folder}/link`);
    const entry = entryOf(box);
    await removeServer("demo", { ...box.host, scope: "local" });
    await removeBundle({ ...entry, definition: { ...entry.definition, cwd: precious } }, box.host);
    expect([existsSync(folder), box.read(`${precious}/file`)]).toEqual([false, "x"]);
  });
});

describe("compatibility", () => {
  function boxWith(programs) {
    const box = sandbox();
    mkdirSync(box.path("~/bin"));
    for (const [name, version] of Object.entries(programs))
      box.write(`~/bin/${name}`, `#!/bin/sh\necho Python ${version}`, { mode: 0o755 });
    return { ...box, host: { ...box.host, env: { ...box.env, PATH: box.path("~/bin") } } };
  }
  const python = (range) =>
    manifestOf({ launch: { command: "python" }, compatibility: { runtimes: { python: range } } });

  test.each([{ platforms: ["other"] }, { runtimes: { node: ">=999" } }, { mcpyard: ">=999" }])(
    "%j is refused, unless it is ignored",
    async (compatibility) => {
      const [box, manifest] = [sandbox(), manifestOf({ compatibility })];
      await expect(plan(box, manifest)).rejects.toMatchObject({ code: "BUNDLE_INCOMPATIBLE" });
      expect((await plan(box, manifest, { ignoreCompatibility: true })).warnings).toHaveLength(1);
    },
  );

  test.each([
    [">=3.8,<4.0", true],
    [">=3.8.0 <4", true],
    ["~=3.9", true],
    ["~=3.9.1", false],
    ["==3.11.*", true],
    [">=3.8, !=3.11.*", false],
    [">=3.12", false],
  ])("Python 3.11.2 against %s: %s", async (range, suits) => {
    const result = await plan(boxWith({ python: "3.11.2" }), python(range)).catch((error) => error);
    expect(result.code).toBe(suits ? undefined : "BUNDLE_INCOMPATIBLE");
  });

  test("python3 stands in for a python that is missing or too old", async () => {
    for (const programs of [{}, { python: "2.7.18" }])
      expect(
        (await plan(boxWith({ ...programs, python3: "3.11.2" }), python(">=3.8"))).definition.command,
      ).toBe("python3");
  });
});

describe("the manifest", () => {
  test.each([
    [{ manifest_version: "0.9" }, "MANIFEST_UNSUPPORTED", /0\.9/],
    [{ server: { type: "ruby" } }, "MANIFEST_INVALID", /"server.type" must be/],
    [{ server: { entry_point: "gone.js", mcp_config: undefined } }, "BUNDLE_INVALID", /gone\.js/],
  ])("%j is refused by name", async (parts, code, message) => {
    await expect(plan(sandbox(), manifestOf(parts))).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });

  test("may have a byte-order mark, comments, nulls and a name that is no safe folder", async () => {
    const box = sandbox();
    const text = `\ufeff// note\r\n${JSON.stringify(manifestOf({ name: "../My Server", description: null }))}`;
    const bytes = await zipOf([
      ["manifest.json", text],
      ["server.js", ""],
    ]);
    const { name, folder } = await planBundle(box.write("b.mcpb", bytes), box.host);
    expect([name, dirname(folder)]).toEqual(["My-Server", box.path("~/.local/share/mcpyard/bundles")]);
  });
});
