import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repoRoot } from "@mcpyard/testing";
import { describe, expect, test } from "vitest";
import { readPublicApi } from "./support/public-api.mjs";

const packages = readPublicApi();

test("the declarations are read", () => {
  const client = packages.find(({ name }) => name === "client");
  expect(client.exports.find(({ name }) => name === "openYard").doc).toContain("It starts no server");
  expect(client.borrowed.map(({ name }) => name)).toEqual(expect.arrayContaining(["App", "CallToolResult"]));
});

describe.each(packages)("@mcpyard/$name", ({ name, entries, names, exports, borrowed }) => {
  const listed = (items) => items.map((item) => `${item.name} (${item.file})`);

  test("each export has a doc comment", () => {
    expect(listed(exports.filter(({ doc }) => !doc))).toEqual([]);
  });

  test("its src/reexports.ts has YardError, and each type of another package that its API uses", () => {
    expect(listed(borrowed.filter((type) => !names.includes(type.name)))).toEqual([]);
    expect(names).toContain("YardError");
  });

  test("its README has an example of each entry point", () => {
    const readme = readFileSync(join(repoRoot, "packages", name, "README.md"), "utf8");
    const examples = readme.match(/^```[jt]s\n.*?^```$/gms).join("");
    expect(entries.filter((entry) => !examples.includes(`from "${entry}"`))).toEqual([]);
  });
});
