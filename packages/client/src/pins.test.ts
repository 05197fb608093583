import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };

// dispatcher.ts imports undici's files by path, and vet.ts calls a private method of the SDK.
test.each(["undici", "@modelcontextprotocol/client"])(
  "%s, whose insides are used, has one version",
  (name) => {
    expect({ ...manifest.dependencies, ...manifest.devDependencies }[name]).toMatch(/^\d+\.\d+\.\d+$/);
  },
);
