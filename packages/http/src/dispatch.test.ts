import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repoRoot } from "@mcpyard/testing";
import { expect, test } from "vitest";

const SDK = "@modelcontextprotocol/server";
const manifest = (folder) => JSON.parse(readFileSync(join(repoRoot, folder, "package.json"), "utf8"));

test.each(["http", "server-kit"])(
  "%s installs only the SDK release whose internals are tested here",
  (name) => {
    expect(manifest(`packages/${name}`).dependencies[SDK]).toBe(manifest(`node_modules/${SDK}`).version);
  },
);
