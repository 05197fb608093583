import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { shellQuote } from "@mcpyard/core";
import { createSandbox } from "@mcpyard/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { readChecks, runSuite, suiteCommand } from "./suite.mjs";

const driver = fileURLToPath(new URL("client-auth-driver.mjs", import.meta.url));

/** The error that each must end with. Without this, a client that merely crashed would pass them. */
const REFUSALS = {
  "auth/scope-retry-limit": "SCOPE_INSUFFICIENT",
  "auth/resource-mismatch": "DISCOVERY_FAILED",
  "auth/metadata-issuer-mismatch": "DISCOVERY_FAILED",
  "auth/iss-supported-missing": "AUTH_RESPONSE_INVALID",
  "auth/iss-wrong-issuer": "AUTH_RESPONSE_INVALID",
  "auth/iss-unexpected": "AUTH_RESPONSE_INVALID",
  "auth/iss-normalized": "AUTH_RESPONSE_INVALID",
};

/** The auth scenarios in the suite's own list of what a revision requires. */
function requiredBy(revision) {
  const list = readFileSync(join(suiteCommand([]).at(-1), `../../requirements/${revision}.yaml`), "utf8");
  return /^client:$(.*?)^\w/ms.exec(list)[1].match(/(?<=^ +- )auth\/\S+/gm);
}

/** By scenario: its `checks`, and what the client `said` on stderr. */
async function run(...selection) {
  const box = createSandbox();
  const out = box.path("out");
  const command = [process.execPath, driver].map(shellQuote).join(" ");
  try {
    const args = ["client", "--command", command, ...selection, "--timeout", "120000", "-o", out];
    const { code, stdout, stderr } = await runSuite(args, { cwd: box.cwd, env: box.env });
    const checks = readChecks(out);
    const results = readdirSync(join(out, "auth")).map((folder) => {
      const name = `auth/${folder.replace(/-\d{4}-\d\d-\d\dT.*$/, "")}`;
      const said = readFileSync(join(out, "auth", folder, "stderr.txt"), "utf8");
      const own = checks.filter(({ scenario }) => scenario === name);
      return [name, { said, checks: own, code, log: stdout + stderr }];
    });
    return Object.fromEntries(results);
  } finally {
    await box.dispose();
  }
}

function expectToPass(scenario, { said, checks, code, log }) {
  expect(said.split(":")[0], said).toBe(REFUSALS[scenario] ?? "");
  expect(checks.filter(({ status }) => status === "FAILURE" || status === "WARNING")).toEqual([]);
  expect(checks.some(({ status }) => status === "SUCCESS")).toBe(true);
  expect(code, log).toBe(0);
}

describe.each([
  ["2025-11-25", 14],
  ["2026-07-28", 25],
])("sign-in for %s", (revision, count) => {
  const scenarios = requiredBy(revision);
  const version = ["--spec-version", revision];
  // Starting the suite costs more than a scenario does, so those that it groups share one start.
  let grouped;
  beforeAll(async () => {
    grouped = await run("--suite", "auth", ...version);
  });

  test(`${count} scenarios are required`, () => expect(scenarios).toHaveLength(count));
  test.concurrent.each(scenarios)("%s", async (scenario) => {
    const result = grouped[scenario] ?? (await run("--scenario", scenario, ...version))[scenario];
    expectToPass(scenario, result);
  });
});

test.concurrent.each([
  "auth/2025-03-26-oauth-metadata-backcompat",
  "auth/2025-03-26-oauth-endpoint-fallback",
  "auth/client-credentials-basic",
  "auth/client-credentials-jwt",
  "auth/dpop",
  "auth/dpop-nonce",
])("%s, which neither requires", async (scenario) => {
  expectToPass(scenario, (await run("--scenario", scenario))[scenario]);
});
