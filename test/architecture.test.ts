import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { ERROR_CODES } from "@mcpyard/core";
import { repoRoot } from "@mcpyard/testing";
import { describe, expect, test } from "vitest";

/** What each package may import besides `core`. docs/architecture.md draws the same graph. */
const ALLOWED = {
  core: [],
  config: [],
  trust: ["config"],
  oauth: [],
  policy: ["config"],
  audit: [],
  programs: [],
  sandbox: ["programs"],
  client: ["config", "trust", "oauth", "policy", "audit", "programs", "sandbox"],
  manage: ["client", "policy", "config", "trust"],
  exchange: ["manage", "config", "trust", "policy"],
  "agent-tools": ["manage", "policy", "client", "config", "trust", "server-kit"],
  panel: ["manage", "policy", "audit", "client", "trust"],
  doctor: ["policy", "audit", "client", "config", "trust"],
  mcpb: ["manage", "config"],
  launcher: [
    "http",
    "policy",
    "client",
    "config",
    "trust",
    "server-kit",
    "server-skills",
    "server-general",
    "server-passthrough",
    "server-gateway",
  ],
  "server-kit": [],
  http: ["server-kit"],
  telemetry: ["server-kit", "client"],
  "server-skills": ["server-kit"],
  "server-general": ["server-kit"],
  "server-passthrough": ["server-kit"],
  "server-harness": ["server-kit", "launcher", "config"],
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
    // A library's build joins the devDependencies that it imports into its own files.
    const isInstalled = (name) => !manifest.devDependencies?.[name];
    expect(packagesImportedBy(folder).filter(isInstalled).sort()).toEqual(
      declared.filter((name) => !name.startsWith("@types/")).sort(),
    );
  },
);

const folders = [...libraries.map((name) => `packages/${name}`), "apps/cli"];

/** A path that leads back to where it began, if the graph has one. */
function circleIn(graph) {
  const done = new Set();
  function visit(node, path) {
    if (path.includes(node)) return [...path.slice(path.indexOf(node)), node];
    if (done.has(node)) return undefined;
    done.add(node);
    return graph[node]?.map((next) => visit(next, [...path, node])).find(Boolean);
  }
  return Object.keys(graph)
    .map((node) => visit(node, []))
    .find(Boolean);
}

test("no package imports itself by way of others", () => {
  expect(circleIn({ a: ["b"], b: ["c"], c: ["b"] })).toEqual(["b", "c", "b"]);
  expect(circleIn(ALLOWED)).toBeUndefined();
});

test.each(folders)("no file of %s does, counting types and lazy imports", (folder) => {
  const importsOf = ({ file, code }) =>
    Array.from(code.matchAll(/(?:\bfrom |\bimport\()"(\.[^"]*)\.js"/g), ([, path]) =>
      normalize(join(dirname(file), `${path}.ts`)),
    );
  expect(
    circleIn(Object.fromEntries(sourcesOf(folder).map((source) => [source.file, importsOf(source)]))),
  ).toBeUndefined();
});

test("docs/architecture.md draws every package, and no arrow that is not allowed", () => {
  const [, drawing] = /```mermaid\ngraph TD\n(.*?)```/s.exec(
    readFileSync(join(repoRoot, "docs/architecture.md"), "utf8"),
  );
  const arrows = drawing
    .trim()
    .split("\n")
    .flatMap((line) => {
      const [from, to] = line.split("-->").map((side) => side.split("&").map((name) => name.trim()));
      return from.flatMap((upper) => to.map((lower) => [upper, lower]));
    });
  expect(arrows.filter(([upper, lower]) => !ALLOWED[upper].includes(lower))).toEqual([]);
  expect([...new Set(["core", ...arrows.flat()])].sort()).toEqual(libraries);
});

test("an exported name means one thing", () => {
  const names = libraries.flatMap((name) =>
    sourcesOf(`packages/${name}`)
      .filter(({ file }) => file.endsWith("index.ts"))
      .flatMap(({ code }) => [...code.matchAll(/export (?:type )?\{([^}]*)\} from "\./g)])
      .flatMap(([, list]) => list.match(/\w+(?=\s*(,|$))/g)),
  );
  expect(names).toContain("openYard");
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

test("every error code is in use", () => {
  const code = folders
    .flatMap(sourcesOf)
    .flatMap((source) => (source.file === "error-codes.ts" ? [] : source.code))
    .join("");
  expect(
    Object.values(ERROR_CODES)
      .flatMap(Object.keys)
      .filter((name) => !code.includes(`"${name}"`)),
  ).toEqual([]);
});

/** The files that write or read command lines. */
const KNOWS_FLAGS =
  /^(bubblewrap|mounts|confine|process\/git-exclude)\.ts$|description\.ts$|^(adapters|servers|secrets|variables|clients\/formats)\/|^(entry\/gateway|clients\/bridge-target|bridge|repository|compatibility|launch)\.ts$/;

describe.each(libraries)("%s", (name) => {
  test("names no flag, and leaves the product's name to the host", () => {
    const offending = sourcesOf(`packages/${name}`).flatMap(({ file, code }) => [
      ...(name === "programs" || KNOWS_FLAGS.test(file)
        ? []
        : (code.match(/["`( ]--[a-z][a-z-]+(?![\w.-]| [<=>])/g) ?? [])),
      ...(file === "app.ts" ? [] : (code.match(/.*\bmcpyard(?= [a-z-]|['"]|\.\W).*/g) ?? [])),
    ]);
    expect(offending).toEqual([]);
  });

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
