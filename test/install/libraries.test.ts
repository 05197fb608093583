import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installTools, repoRoot } from "@mcpyard/testing";
import { beforeAll, expect, test } from "vitest";
import { scratchFolder, tool } from "./checkout.mjs";

const scratch = scratchFolder();
const names = readdirSync(join(repoRoot, "packages"));
const manifestOf = (name) =>
  JSON.parse(readFileSync(join(repoRoot, "packages", name, "package.json"), "utf8"));
const tarballOf = (name) => join(scratch, `mcpyard-${name}-${manifestOf(name).version}.tgz`);

/** The package and those of ours that it needs. */
function closureOf(name) {
  const needs = Object.keys(manifestOf(name).dependencies ?? {}).flatMap(
    (id) => id.match(/^@mcpyard\/(.+)/)?.[1] ?? [],
  );
  return [...new Set([name, ...needs.flatMap(closureOf)])];
}

/** What only some packages may bring with them. */
const HEAVY = {
  hono: ["http", "launcher", "server-harness"],
  "@modelcontextprotocol/client": names.filter((name) => closureOf(name).includes("client")),
  "@modelcontextprotocol/server": names.filter((name) => closureOf(name).includes("server-kit")),
  "@modelcontextprotocol/sdk": [],
  commander: [],
};

let checkers;
beforeAll(async () => {
  checkers = join(
    installTools("package-checks", { publint: "0.3.25", "@arethetypeswrong/cli": "0.18.5" }),
    "node_modules/.bin",
  );
  await tool(
    repoRoot,
    "npm",
    "pack",
    "--pack-destination",
    scratch,
    ...names.map((name) => `--workspace=packages/${name}`),
  );
});

test.concurrent.each(names)(
  "@mcpyard/%s installs alone, imports with types and brings only what it needs",
  async (name) => {
    const folder = join(scratch, name);
    mkdirSync(folder);
    writeFileSync(join(folder, "package.json"), '{"type":"module"}');
    await tool(
      folder,
      "npm",
      "install",
      "--engine-strict",
      "@types/node@20",
      ...closureOf(name).map(tarballOf),
    );

    const entries = Object.keys(manifestOf(name).exports).filter((path) => !path.endsWith(".json"));
    const imports = entries
      .map((path, index) => `import * as m${index} from "@mcpyard/${name}${path.slice(1)}";`)
      .join("\n");
    const modules = entries.map((_, index) => `m${index}`);
    writeFileSync(
      join(folder, "use.js"),
      `${imports}\nconsole.log([${modules}].every((m) => Object.keys(m).length > 0));`,
    );
    expect(await tool(folder, process.execPath, "use.js")).toBe("true\n");
    // A module without types would be `any`, and the expected errors would not come.
    writeFileSync(
      join(folder, "use.ts"),
      `${imports}\n${modules.map((m) => `// @ts-expect-error\n${m}.noSuchExport;`).join("\n")}`,
    );
    await tool(
      folder,
      join(repoRoot, "node_modules/.bin/tsc"),
      "--noEmit",
      "--strict",
      "--module",
      "nodenext",
      "--types",
      "node",
      "use.ts",
    );

    const brought = Object.keys(HEAVY).filter((id) => existsSync(join(folder, "node_modules", id)));
    expect(brought.filter((id) => !HEAVY[id].includes(name))).toEqual([]);
    await tool(folder, join(checkers, "publint"), "run", "--strict", tarballOf(name));
    await tool(
      folder,
      join(checkers, "attw"),
      "--profile",
      "esm-only",
      "--no-definitely-typed",
      tarballOf(name),
    );
  },
);
