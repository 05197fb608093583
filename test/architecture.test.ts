import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repoRoot } from "@mcpyard/testing";
import { describe, expect, test } from "vitest";

/** What each package may import besides `core`. docs/architecture.md draws the same graph. */
const ALLOWED = {
  core: [],
  config: [],
  trust: ["config"],
  oauth: [],
  client: ["config", "trust", "oauth"],
  "agent-tools": ["client", "config", "trust"],
  panel: ["client", "trust"],
  doctor: ["client", "config", "trust"],
  mcpb: ["config"],
  launcher: ["config", "trust"],
  "server-kit": [],
  http: ["server-kit"],
  "server-skills": ["server-kit"],
  "server-general": ["server-kit"],
  "server-passthrough": ["server-kit"],
  "server-harness": ["server-kit", "launcher"],
  "server-gateway": ["server-kit", "client", "agent-tools", "config"],
};

function sourcesOf(folder) {
  const src = join(repoRoot, folder, "src");
  return readdirSync(src, { recursive: true })
    .filter((file) => /(?<!\.test|\.test-d)\.ts$/.test(file))
    .map((file) => ({
      file,
      code: readFileSync(join(src, file), "utf8").replace(/^\s*(\/\/|\/?\*).*$/gm, ""),
    }));
}

function packagesImportedBy(folder) {
  const pattern = /(?:\bfrom |\bimport[ (])"((?:@[\w-]+\/)?[\w-][\w.-]*)(?:\/[^"]*)?"/g;
  return [
    ...new Set(
      sourcesOf(folder).flatMap(({ code }) => Array.from(code.matchAll(pattern), (found) => found[1])),
    ),
  ];
}

const libraries = readdirSync(join(repoRoot, "packages"));

test.each([...libraries.map((name) => `packages/${name}`), "apps/cli"])(
  "%s declares exactly what it imports",
  (folder) => {
    const manifest = JSON.parse(readFileSync(join(repoRoot, folder, "package.json"), "utf8"));
    const declared = Object.keys({
      ...manifest.dependencies,
      ...manifest.optionalDependencies,
      ...manifest.peerDependencies,
    });
    expect(packagesImportedBy(folder).sort()).toEqual(
      declared.filter((name) => !name.startsWith("@types/")).sort(),
    );
  },
);

describe.each(libraries)("%s", (name) => {
  test("imports only the packages below it", () => {
    const ours = packagesImportedBy(`packages/${name}`).flatMap(
      (id) => id.match(/^@mcpyard\/(.+)/)?.[1] ?? [],
    );
    expect(ours.filter((id) => id !== "core" && !ALLOWED[name].includes(id))).toEqual([]);
  });

  test("never prints, exits, handles signals or replaces a global", () => {
    const forbidden =
      /\bconsole\.|process\.(exit\b|exitCode|std(out|err)\.write|(on|once)\("SIG)|globalThis\.\w+ =[^=]/;
    expect(
      sourcesOf(`packages/${name}`).flatMap(({ file, code }) => (forbidden.test(code) ? file : [])),
    ).toEqual([]);
  });
});
