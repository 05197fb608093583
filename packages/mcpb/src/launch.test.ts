import { join, resolve } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb/browser";
import { loadConfig, resolveServer } from "@mcpyard/config";
import { sandbox } from "@mcpyard/testing";
import { bundleOf, manifestOf } from "@mcpyard/testing/bundles";
import { describe, expect, test } from "vitest";
import { planBundle } from "./index.js";
import { declaredLaunch, ownCommand } from "./launch.js";

const option = (type, more) => ({ type, title: "T", description: "D", ...more });

/** Installs a manifest, and gives its entry as it would start. */
async function started(manifest, settings = {}) {
  const box = sandbox();
  const file = box.write("b.mcpb", await bundleOf(manifest, [["bin/tool", ""]]));
  const plan = await planBundle(file, { ...box.host, settings, ignoreCompatibility: true });
  await plan.install();
  const [entry] = loadConfig(box.host).entries;
  const { definition, cwd } = await resolveServer(
    { ...entry, folder: box.cwd, projectRoot: box.cwd },
    box.host,
  );
  expect(cwd).toBe(plan.folder);
  return { ...definition, box };
}

describe("the command agrees with the official resolver's", () => {
  const overrides = { [process.platform]: { args: ["here"], env: { B: "2" } }, other: { command: "no" } };
  test.each([
    ["plain", {}],
    ["version 0.1, under its old key", { manifest_version: undefined, dxt_version: "0.1" }],
    ["version 0.2", { manifest_version: "0.2" }],
    [
      "uv",
      {
        manifest_version: "0.4",
        launch: { command: "uv", args: ["run", "--directory", "${__dirname}", "s"] },
      },
    ],
    ["python", { launch: { command: "python3", env: { PYTHONPATH: "${__dirname}${/}lib" } } }],
    ["binary, by full path", { launch: { command: "${__dirname}/bin/tool", args: undefined } }],
    ["binary, by relative path", { launch: { command: "bin/tool", args: ["--config", "bin/c.json"] } }],
    [
      "folders",
      { launch: { args: ["${HOME}", "${DESKTOP}", "${DOCUMENTS}${pathSeparator}a", "${DOWNLOADS}"] } },
    ],
    ["platform overrides", { launch: { env: { A: "1" }, platform_overrides: overrides } }],
    [
      "an override of the command",
      { launch: { platform_overrides: { [process.platform]: { command: "x" } } } },
    ],
    [
      "other variables",
      { launch: { args: ["${PATH}", "${secret:x}", "$${a}"], env: { A: "$HOME", B: "x $Y" } } },
    ],
    [
      "settings of each type",
      {
        user_config: { s: option("string"), n: option("number"), b: option("boolean"), f: option("file") },
        launch: {
          args: ["--n=${user_config.n}", "${user_config.f}"],
          env: { A: "${user_config.s}:${user_config.b}" },
        },
      },
      { s: "a b 'c' ${X}", n: 0, b: false, f: "/data/x" },
    ],
    [
      "defaults",
      {
        user_config: { n: option("number", { default: 30 }), b: option("boolean", { default: true }) },
        launch: { args: ["${user_config.n}"], env: { B: "${user_config.b}" } },
      },
    ],
    [
      "a list",
      {
        user_config: { d: option("directory", { multiple: true }) },
        launch: { args: ["a", "${user_config.d}", "z"] },
      },
      { d: ["/one", "/two words"] },
    ],
    [
      "a sensitive setting",
      {
        user_config: { k: option("string", { sensitive: true, required: true }) },
        launch: { env: { A: "${user_config.k}", B: "Bearer ${user_config.k}", C: "$${user_config.k}" } },
      },
      { k: "s3cr${et}" },
    ],
  ])("%s", async (_, parts, settings = {}) => {
    const manifest = manifestOf(parts);
    const { command, args, env, cwd, box } = await started(manifest, settings);
    const folders = { DESKTOP: "Desktop", DOCUMENTS: "Documents", DOWNLOADS: "Downloads", HOME: "" };
    const official = await getMcpConfigForManifest({
      manifest,
      extensionPath: cwd,
      systemDirs: Object.fromEntries(
        Object.entries(folders).map(([name, path]) => [name, join(box.home, path)]),
      ),
      userConfig: settings,
      pathSeparator: "/",
    });
    expect({ command, args, env }).toEqual({
      command: official.command.includes("/") ? resolve(cwd, official.command) : official.command,
      args: official.args ?? [],
      env: official.env ?? {},
    });
  });
});

describe("no template text reaches the server", () => {
  const user_config = { tenant: option("string"), dirs: option("directory", { multiple: true }) };

  test("a blank optional setting leaves its variable out", async () => {
    const env = {
      A: "${user_config.tenant}",
      B: "https://${user_config.tenant}.test",
      C: "c",
      D: "${user_config.x}",
    };
    expect((await started(manifestOf({ user_config, launch: { env } }))).env).toEqual({ C: "c" });
  });

  test.each([
    [["${user_config.tenant}", "z"], ["z"]],
    [["--tenant=${user_config.tenant}", "z"], ["z"]],
    [["--tenant", "${user_config.tenant}", "z"], ["z"]],
    [
      ["--read-only", "${user_config.dirs}"],
      ["--read-only", ""],
    ],
  ])("blank in %j gives %j", async (args, expected) => {
    expect((await started(manifestOf({ user_config, launch: { args } }))).args).toEqual(expected);
  });

  test("folders in a default are expanded", async () => {
    const dirs = option("directory", {
      multiple: true,
      required: true,
      default: ["${HOME}/a", "${DESKTOP}"],
    });
    const { args, box } = await started(
      manifestOf({ user_config: { dirs }, launch: { args: ["${user_config.dirs}"] } }),
    );
    expect(args).toEqual([join(box.home, "a"), join(box.home, "Desktop")]);
  });

  test("a list repeats its flag, and is joined in a variable", async () => {
    const launch = { args: ["--dir=${user_config.dirs}"], env: { DIRS: "${user_config.dirs}" } };
    expect(await started(manifestOf({ user_config, launch }), { dirs: ["/a", "/b"] })).toMatchObject({
      args: ["--dir=/a", "--dir=/b"],
      env: { DIRS: "/a,/b" },
    });
  });
});

test("with no mcp_config, the type decides the command", async () => {
  const { command, args, cwd } = await started(manifestOf({ server: { type: "uv", mcp_config: undefined } }));
  expect([command, ...args]).toEqual(["uv", "run", "--directory", cwd, `${cwd}/server.js`]);
});

test("on Windows, a binary gets its .exe", () => {
  const manifest = manifestOf({ server: { type: "binary", entry_point: "bin/tool", mcp_config: undefined } });
  const { command } = declaredLaunch(manifest, "win32");
  expect(ownCommand(manifest, command, (path) => path === "bin/tool.exe", "win32")).toBe("bin/tool.exe");
});
