// One install by pnpm serves every test. Nothing is hoisted in it, so a package finds only what it declares.
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { stopShared } from "@mcpyard/client/sharing";
import { installTools, isRunning, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { manifestOf as bundleManifest, bundleOf } from "@mcpyard/testing/bundles";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { skillText } from "@mcpyard/testing/serving";
import { listenForTest } from "@mcpyard/testing/yards";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { mockRegistry } from "../drills/fixtures/registry.mjs";
import { scratchFolder, tool } from "./checkout.mjs";
import { closureOf, entryPoints, manifestOf, names } from "./packages.mjs";

const scratch = scratchFolder();
const host = join(scratch, "host");
const tarballOf = (name) => join(scratch, `mcpyard-${name}-${manifestOf(name).version}.tgz`);
const installed = (name) => realpathSync(join(host, "node_modules/@mcpyard", name));

// Their makers' own binaries, without the install scripts that would only choose one.
const { platform, arch } = process;
const BUN = `@oven/bun-${platform}-${arch.replace("arm64", "aarch64")}`;
const DENO = `@deno/${platform}-${arch}${platform === "linux" ? "-glibc" : ""}`;
const tools = join(
  installTools("package-checks", {
    publint: "0.3.25",
    "@arethetypeswrong/cli": "0.18.5",
    pnpm: "10.34.11",
    esbuild: "0.28.2",
    [BUN]: "1.5.0",
    [DENO]: "2.9.6",
  }),
  "node_modules",
);
const program = (name) => join(tools, ".bin", name);

const imports = entryPoints.map((id, index) => `import * as m${index} from "${id}";`).join("\n");
const modules = entryPoints.map((_, index) => `m${index}`);

beforeAll(async () => {
  await tool(repoRoot, "npm", "pack", "--workspace", "packages", "--pack-destination", scratch);
  const ours = Object.fromEntries(names.map((name) => [`@mcpyard/${name}`, `file:${tarballOf(name)}`]));
  const manifest = {
    type: "module",
    dependencies: { ...ours, "@types/node": "20" },
    pnpm: { overrides: ours },
  };
  mkdirSync(host);
  writeFileSync(join(host, "package.json"), JSON.stringify(manifest));
  const store = join(repoRoot, ".cache/pnpm");
  const settings = [
    "hoist=false",
    "engine-strict=true",
    `store-dir=${store}`,
    `cache-dir=${store}`,
    "update-notifier=false",
  ];
  writeFileSync(join(host, ".npmrc"), settings.join("\n"));
  await tool(host, program("pnpm"), "install");
  const journey = readFileSync(new URL("journey.mjs", import.meta.url), "utf8");
  const check = `if (![${modules}].every((m) => Object.keys(m).length > 0)) throw new Error("No exports");`;
  writeFileSync(join(host, "main.mjs"), `${imports}\n${check}\n${journey}`);
});

test("every entry point has types that compile", async () => {
  // A module without types would be `any`, and the expected errors would not come.
  const misuse = modules.map((module) => `// @ts-expect-error\n${module}.noSuchExport;`).join("\n");
  writeFileSync(join(host, "use.ts"), `${imports}\n${misuse}`);
  const tsc = join(repoRoot, "node_modules/.bin/tsc");
  await tool(host, tsc, "--noEmit", "--strict", "--module", "nodenext", "--types", "node", "use.ts");
  await tool(host, program("attw"), "--profile", "esm-only", "--no-definitely-typed", tarballOf("core"));
});

/** What only some packages may bring with them. */
const HEAVY = {
  hono: ["http", "launcher", "server-harness"],
  "@modelcontextprotocol/client": names.filter((name) => closureOf(name).includes("client")),
  "@modelcontextprotocol/server": names.filter((name) => closureOf(name).includes("server-kit")),
  "@modelcontextprotocol/sdk": [],
  commander: [],
};

test("each package is well formed, has the licence and brings only what it needs", async () => {
  const { publint } = await import(join(tools, "publint/src/index-node.js"));
  const [{ dependencies }] = JSON.parse(
    await tool(host, program("pnpm"), "list", "--json", "--depth=Infinity"),
  );
  const needs = new Map();
  (function collect(tree = {}) {
    for (const [id, node] of Object.entries(tree)) {
      needs.set(id, [...(needs.get(id) ?? []), ...Object.keys(node.dependencies ?? {})]);
      collect(node.dependencies);
    }
  })(dependencies);
  function broughtBy(name) {
    const all = new Set([`@mcpyard/${name}`]);
    for (const id of all) for (const next of needs.get(id)) all.add(next);
    return all;
  }
  expect(broughtBy("server-harness")).toContain("hono");

  const licence = readFileSync(join(repoRoot, "LICENSE"), "utf8");
  for (const name of names) {
    const unwanted = Object.keys(HEAVY).filter((id) => broughtBy(name).has(id) && !HEAVY[id].includes(name));
    expect(unwanted, name).toEqual([]);
    expect(readFileSync(join(installed(name), "LICENSE"), "utf8"), name).toBe(licence);
    const { messages } = await publint({
      pkgDir: installed(name),
      pack: false,
      level: "error",
      strict: true,
    });
    expect(messages, name).toEqual([]);
  }
  expect(readFileSync(join(installed("core"), "dist/THIRD-PARTY-LICENCES.txt"), "utf8")).toContain(
    "cross-spawn",
  );
});

test("the tarballs that docs/embedding.md names are all that npm needs for the client", async () => {
  const [, listed] = /mcpyard-\{([\w,-]+)\}/.exec(readFileSync(join(repoRoot, "docs/embedding.md"), "utf8"));
  expect(listed.split(",").sort()).toEqual(closureOf("client").sort());
  const folder = join(scratch, "by-npm");
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  await tool(folder, "npm", "install", "--engine-strict", ...listed.split(",").map(tarballOf));
  const fromCommonJs = 'typeof require("@mcpyard/client").openYard';
  expect(await tool(folder, process.execPath, "-p", fromCommonJs)).toBe("function\n");
});

/** The bundle runs far from any `node_modules`. */
async function bundled(box, format, file) {
  await tool(
    host,
    program("esbuild"),
    "main.mjs",
    "--bundle",
    "--platform=node",
    `--format=${format}`,
    `--outfile=${box.path(file)}`,
  );
  return [process.execPath, box.path(file)];
}

const RUNTIMES = {
  Node: () => [process.execPath, join(host, "main.mjs")],
  "esbuild's ESM": (box) => bundled(box, "esm", "app.mjs"),
  "esbuild's CommonJS": (box) => bundled(box, "cjs", "app.cjs"),
  Bun: () => [join(tools, BUN, "bin/bun"), "--no-install", join(host, "main.mjs")],
  Deno: () => [join(tools, DENO, "deno"), "run", "--allow-all", "--cached-only", join(host, "main.mjs")],
};

async function runJourney(runtime, env = {}) {
  const box = sandbox();
  const stub = join(repoRoot, "test/support/stub-server.mjs");
  const registry = await mockRegistry(box);
  registry.publish("1.0.0", "Says how it was built", undefined, { files: { built: "installed" } });
  box.write("~/.npmrc", `registry=${registry.url}\nupdate-notifier=false\n`);
  onTestFinished(() => stopShared({}, { ...box.host, app: { name: "acme", version: "1.0.0" } }));
  const mcpServers = {
    tiny: { command: "npx", args: ["-y", `${registry.name}@1.0.0`] },
    shared: { command: "node", args: [stub] },
    everything: { command: join(repoRoot, "node_modules/.bin/mcp-server-everything") },
    stub: {
      command: "node",
      args: [stub, '{"stubborn":true}'],
      envFile: box.write(".env", "FROM_FILE=read"),
    },
  };
  box.write(
    "~/.config/acme/config.json",
    `// A comment\n${JSON.stringify({ mcpServers, policy: { shared: { share: true } } })}`,
  );
  box.write("skills/review/SKILL.md", skillText("review"));
  const manifest = bundleManifest({ launch: { args: ["${__dirname}/stub.mjs"] } });
  box.write("demo.mcpb", await bundleOf(manifest, [["stub.mjs", readFileSync(stub)]]));
  const paths = [];
  const endpoint = await listenForTest(
    createServer(({ url }, response) => {
      paths.push(url);
      response.end(url === "/" ? "decided" : "");
    }),
  );

  const [command, ...args] = await RUNTIMES[runtime](box);
  const { child, done } = startProcess(command, [...args, (await oauthMock()).url, endpoint], {
    cwd: box.cwd,
    env: {
      ...box.env,
      DENO_NO_UPDATE_CHECK: "1",
      DO_NOT_TRACK: "1",
      OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
      ...env,
    },
    timeout: 60_000,
  });
  onTestFinished(() => void child.kill());
  const { stdout, ...ending } = await done;
  expect(ending.stderr).toBe("");
  return { ...ending, paths, answers: JSON.parse(stdout) };
}

test.each(Object.keys(RUNTIMES))(
  "a host serves, signs in, installs and calls on %s, and then ends",
  async (runtime) => {
    const { code, paths, answers } = await runJourney(runtime);
    expect(answers).toEqual({
      stdio: "The sum of 2 and 3 is 5.",
      envFile: "read",
      bundle: "bundled",
      http: expect.stringContaining("Do review."),
      passthrough: "decided",
      refused: expect.stringMatching(/^Error: .*\bq\b/s),
      signedIn: expect.stringContaining("hello"),
      shared: expect.stringMatching(/^\d+$/),
      sharedBy: [answers.shared],
      npx: "installed",
      install: "finished",
      pid: expect.stringMatching(/^\d+$/),
    });
    expect(paths).toContain("/v1/traces");
    expect([code, isRunning(answers.pid)]).toEqual([0, false]);
  },
);

test.each(["Bun", "Deno"])("a host that is killed on %s leaves no server behind", async (runtime) => {
  const { signal, answers } = await runJourney(runtime, { DIE: "1" });
  expect(signal).toBe("SIGKILL");
  await expect.poll(() => isRunning(answers.pid)).toBe(false);
});
