import { sandbox } from "@mcpyard/testing";
import { tinyServer } from "@mcpyard/testing/tiny-server";
import { expect, test } from "vitest";

test("doctor prints files, servers and findings with their fixes, and exits 1 on an error", async () => {
  const box = sandbox();
  const good = tinyServer(box, "good", { stderr: "ready\x1b[2J" });
  const config = {
    mcpServers: { good, bad: tinyServer(box, "bad", { stderr: "no \x1b[31mluck", exitCode: 2 }) },
  };
  box.write(box.userConfig, config, { mode: 0o600 });
  const { stdout, code } = await box.run(["doctor"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^user +2 servers +.*config\.json$/m);
  expect(stdout).toMatch(/^good +user +connected +\d+ ms +2025-06-18 +1 +~12$/m);
  expect(stdout).toContain("stderr: good\n  │ ready\\u001b[2J\n");
  expect(stdout).toMatch(
    /^error: bad: exited with code 2\n {2}│ no \\u001b\[31mluck\n {2}at: .*json:\d+\n {2}fix: /m,
  );
  expect(stdout).toMatch(/\n1 error\n$/);
  expect(await box.run(["doctor", "good"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/No problems found.\n$/),
  });
});

test("doctor exits 0 on warnings alone", async () => {
  const box = sandbox();
  box.write(".mcp.json", { mcpServers: { corp: { command: "unused" } } });
  const { stdout, code } = await box.run(["doctor", "--json"]);
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { ok: true, findings: [{ kind: "pending" }] }]);
});

test("doctor reports the launcher's settings", async () => {
  const box = sandbox();
  box.write(box.userConfig, { profiles: [{ id: "work", provider: "nobody" }] }, { mode: 0o600 });
  const { stdout, code } = await box.run(["doctor", "--json"]);
  expect([code, JSON.parse(stdout).findings]).toMatchObject([1, [{ kind: "setting-problem", line: 5 }]]);
});

test("the panel refuses to open without a terminal", async () => {
  expect(await sandbox().run(["panel"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("needs a terminal"),
  });
});
