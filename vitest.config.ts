import { defineConfig } from "vitest/config";

/** Suites that install or start something heavy. Each has its own `npm run test:<name>`. */
const separateSuites = ["conformance", "browser", "agents", "install", "deploy", "terminal", "drills"];

export default defineConfig({
  ssr: { resolve: { conditions: ["@mcpyard/source", "node"] } },
  test: {
    setupFiles: ["test/support/isolate.mjs"],
    // Tests mostly wait for child processes, so more workers than cores pays.
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
    projects: [
      {
        extends: true,
        test: {
          name: "main",
          include: ["{packages,apps,examples,test}/**/*.test.ts"],
          exclude: ["**/node_modules/**", ...separateSuites.map((name) => `test/${name}/**`)],
        },
      },
      ...separateSuites.map((name) => ({
        extends: true as const,
        test: { name, include: [`test/${name}/**/*.test.ts`], testTimeout: 240_000, hookTimeout: 300_000 },
      })),
    ],
  },
});
