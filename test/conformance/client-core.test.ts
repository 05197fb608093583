import { fileURLToPath } from "node:url";
import { shellQuote } from "@mcpyard/core";
import { sandbox } from "@mcpyard/testing";
import { describe, expect, test } from "vitest";
import { readChecks, runSuite } from "./suite.mjs";

/** Every client scenario that each revision requires, bar those of sign-in, and one that it does not. */
const SCENARIOS = {
  "2025-11-25": ["initialize", "tools_call", "elicitation-sep1034-client-defaults", "sse-retry"],
  "2026-07-28": [
    "tools_call",
    "request-metadata",
    "sep-2322-client-request-state",
    "http-standard-headers",
    "http-custom-headers",
    "http-invalid-tool-headers",
    "json-schema-ref-no-deref",
    "json-schema-2020-12-preservation",
  ],
};

const command = [process.execPath, fileURLToPath(new URL("client-core.mjs", import.meta.url))]
  .map(shellQuote)
  .join(" ");

describe.each(Object.entries(SCENARIOS))("a client of %s", (revision, scenarios) => {
  test.each(scenarios)("%s", async (scenario) => {
    const box = sandbox();
    const args = [
      "client",
      "--command",
      command,
      "--scenario",
      scenario,
      "--spec-version",
      revision,
      "-o",
      box.path("out"),
    ];
    const { code, stdout, stderr } = await runSuite(args, { cwd: box.cwd, env: box.env });
    const checks = readChecks(box.path("out"));
    expect(
      checks.filter(({ status }) => status === "FAILURE" || status === "WARNING"),
      stdout + stderr,
    ).toEqual([]);
    expect(checks.some(({ status }) => status === "SUCCESS")).toBe(true);
    expect(code, stdout + stderr).toBe(0);
  });
});
