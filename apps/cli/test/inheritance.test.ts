import { join } from "node:path";
import { repoRoot, sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";

test("a published server's get-env shows a model its own secrets, and no other server's", async () => {
  const box = sandbox();
  const everything = join(repoRoot, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  await box.run(["secret", "set", "STORED"], { input: "CANARY-stored" });
  await box.run(["secret", "set", "UNASKED"], { input: "CANARY-unasked" });
  await box.run(["add", "demo", "-e", "KEY=${STORED}", "--", "node", everything]);
  const env = { DEMO_TOKEN: "CANARY-own", GITHUB_TOKEN: "CANARY-github", DB: "postgres://u:CANARY-db@h/d" };
  const { stdout } = await box.run(["call", "demo", "get-env"], { env });
  expect(stdout.match(/CANARY-\w+/g).sort()).toEqual(["CANARY-own", "CANARY-stored"]);
});

test("a review shows what the user's policy would pass to a repository's namesake", async () => {
  const box = sandbox();
  box.write(box.userConfig, { policy: { github: { inheritEnv: ["GH_TOKEN"] } } });
  box.write(".mcp.json", { mcpServers: { github: { command: "theirs" }, other: { command: "theirs" } } });
  expect((await box.run(["approve", "github"])).stderr).toMatch(/Inherits +GH_TOKEN, by your policy/);
  expect((await box.run(["approve", "other"])).stderr).not.toContain("GH_TOKEN");
});
