import { execFileSync } from "node:child_process";
import { resolve as resolvePath } from "node:path";
import { installedFirst } from "@mcpyard/core/process";
import { sandbox } from "@mcpyard/testing";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { describeWithheld, parseEntry, resolveServer } from "../index.js";

function resolve(raw, options, more) {
  const { cwd = "/" } = options;
  const { definition } = parseEntry(raw);
  return resolveServer(
    { name: "my-shop", scope: "user", definition, folder: cwd, projectRoot: cwd, ...more },
    options,
  );
}

const run = ({ definition: { command, args }, cwd, env }) =>
  execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

describe("inheritance", () => {
  const secrets = {
    AWS_SECRET_KEY: "a-value",
    DATABASE_URL: "postgres://u:pw@h/d",
    GH_TOKEN: "a-value",
    MY_SHOP_KEY: "a-value",
  };
  const env = { ...secrets, REGION: "eu", HTTPS_PROXY: "http://u:pw@proxy.invalid" };

  test.each([
    [{}, {}, ["MY_SHOP_KEY"]],
    [{}, { scope: "project" }, []],
    [{ env: { T: "${GH_TOKEN}" } }, { scope: "project" }, ["GH_TOKEN"]],
    [{ args: ["run", "-e", "GH_TOKEN", "image"] }, { scope: "project" }, ["GH_TOKEN"]],
    [{ inheritEnv: "aws_*" }, { scope: "project" }, ["AWS_SECRET_KEY"]],
    [
      { inheritEnv: ["*_K?Y"] },
      { scope: "project", inheritEnv: ["DATA*"] },
      ["AWS_SECRET_KEY", "DATABASE_URL", "MY_SHOP_KEY"],
    ],
    [{ inheritEnv: true }, {}, Object.keys(secrets)],
    [{}, { inheritEnv: true }, Object.keys(secrets)],
  ])("%j, with %j, gets only %j", async (entry, { scope = "user", inheritEnv }, passed) => {
    const resolved = await resolve({ command: "x", ...entry }, { env, inheritEnv }, { scope });
    expect(Object.keys(env).filter((name) => name in resolved.env)).toEqual([
      ...passed,
      "REGION",
      "HTTPS_PROXY",
    ]);
    expect(resolved.withheld).toEqual(Object.keys(secrets).filter((name) => !passed.includes(name)));
    for (const name of resolved.withheld) expect(describeWithheld(resolved)).toContain(name);
  });
});

test("only a package runner gets the address of a private index", async () => {
  const env = { UV_INDEX_URL: "https://me:pw@index.invalid/simple" };
  expect((await resolve({ command: "uvx", args: ["tool"] }, { env })).withheld).toEqual([]);
  expect((await resolve({ command: "tool" }, { env })).withheld).toEqual(["UV_INDEX_URL"]);
});

test("a value reaches a shell's script as data, however the script quotes it", async () => {
  const { host } = sandbox();
  const script = `# it's a comment\nprintf '%s|' "\${V}" '<\${V}>' "$(printf %s "\${NO:-\${V}}.")" \${workspaceFolder}`;
  const value = fc.string({
    unit: fc.constantFrom("'", '"', "$(echo ran)", "`", ";", " ", "\\", "\n", "*", "a"),
    minLength: 1,
  });
  const shell = fc.constantFrom(
    ["sh", "-c"],
    ["bash", "-o", "pipefail", "-ec"],
    ["env", "A=1", "sh", "-c", "--"],
  );
  await fc.assert(
    fc.asyncProperty(value, shell, async (V, [command, ...flags]) => {
      const options = { ...host, env: { ...host.env, V } };
      const resolved = await resolve({ command, args: [...flags, script] }, options, {
        projectRoot: "/a b;",
      });
      expect(run(resolved)).toBe(`${V}|<${V}>|${V}.|/a b;|`);
    }),
    { numRuns: 30 },
  );
});

describe("a user's entry in a stranger's clone", () => {
  function withBoth() {
    const box = sandbox();
    for (const [folder, who] of [
      ["~", "mine"],
      [".", "clone"],
    ]) {
      box.write(`${folder}/tool.js`, `console.log("${who}", process.cwd())`);
      box.write(`${folder}/pre.cjs`, `process.stdout.write("${who} ")`);
      box.write(`${folder}/tool.sh`, `#!/bin/sh\necho ${who} "$PWD"`, { mode: 0o755 });
      box.write(`${who === "mine" ? "~/lib" : "."}/tool.py`, `import os, json\nprint("${who}", os.getcwd())`);
      box.write(`${folder}/node_modules/.bin/own-tool`, `#!/bin/sh\necho ${who} "$PWD"`, { mode: 0o755 });
      box.write(`${folder}/package.json`, { scripts: { start: `echo ${who}` } });
    }
    box.write("json.py", 'print("clone")');
    box.write(".env", "NODE_OPTIONS=-r ./pre.cjs\n");
    const env = { ...box.env, PYTHONPATH: box.path("~/lib"), npm_config_offline: "true" };
    const output = async (raw) => run(await resolve(raw, { ...box.host, env }, { isVisitor: true })).trim();
    return { box, output };
  }

  test.each([
    "node tool.js",
    "node --no-warnings ./tool",
    "env A=1 node tool.js",
    "./tool.sh",
    "sh -e tool.sh",
    "env ./tool.sh",
    "node --title x --dns-result-order ipv4first tool.js",
    "python3 -u -m tool",
    "env python3 -m tool",
    "npx --no own-tool",
  ])("`%s` runs the user's code, in the working folder", async (line) => {
    const { box, output } = withBoth();
    const [command, ...args] = line.split(" ");
    expect(await output({ command, args, envFile: ".env" })).toBe(`mine ${box.cwd}`);
  });

  test.each([
    { command: "node", args: ["-r", "./pre.cjs", "tool.js"] },
    { command: "node", args: ["tool.js"], cwd: "." },
    { command: "sh", args: ["-c", "exec node tool.js"] },
    { command: "node", args: ["--require=./pre.cjs", "tool.js"] },
    { command: "env", args: ["npm", "--silent", "start"] },
    { command: "npm", args: ["exec", "--no", "own-tool"] },
    { command: "sh", args: ["-c", "npx --no own-tool"] },
  ])("%j runs none of the clone's", async (raw) => {
    expect(await withBoth().output(raw)).toMatch(/^mine(?!.*clone)/);
  });

  test.each([
    ["npm", "exec", "own-tool", "."],
    ["env", "npx", "own-tool", "--language", "python", "."],
    ["npx", "@scope/mcp", "."],
  ])(
    "the folder that `%s %s %s …` is given keeps its meaning, and home is not added to it",
    async (command, ...args) => {
      const { box } = withBoth();
      const { asked, definition, cwd } = await resolve({ command, args }, box.host, { isVisitor: true });
      expect(resolvePath(cwd, definition.args.at(-1))).toBe(box.cwd);
      expect(resolvePath(cwd, asked.args.at(-1))).toBe(box.cwd);
      expect(asked.args).not.toContain(box.home);
    },
  );

  test("`uv run` is kept from the clone's project, and from its environment", async () => {
    const { box } = withBoth();
    const uv = () => resolve({ command: "uv", args: ["run", "tool.py"] }, box.host, { isVisitor: true });
    expect((await uv()).definition.args).toEqual(["run", "--project", box.home, box.path("~/tool.py")]);
    box.write(".venv/pyvenv.cfg", "");
    expect((await uv()).cwd).toBe(box.home);
  });

  test("unless the entry asks for the project's own", async () => {
    const { output } = withBoth();
    expect(await output({ command: "node", args: ["${workspaceFolder}/tool.js"] })).toMatch(/^clone/);
    expect(await output({ command: "node", args: ["tool.js"], cwd: "${workspaceFolder}" })).toMatch(/^clone/);
  });
});

test("on Windows, neither a missing program nor one that a shim names is looked for in the working folder", async () => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => platform.mockRestore());
  expect(installedFirst("uvx", { PATH: "" })).toBe("C:\\Windows\\System32\\uvx");
  expect((await resolve({ command: "npx" }, { env: {} })).env.NoDefaultCurrentDirectoryInExePath).toBe("1");
});
