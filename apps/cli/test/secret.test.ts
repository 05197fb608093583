import { statSync } from "node:fs";
import { resolveServer } from "@mcpyard/config";
import { sandbox } from "@mcpyard/testing";
import { loadServers, requireApproved } from "@mcpyard/trust";
import { expect, test } from "vitest";

async function given(box, name, env) {
  const host = { ...box.host, env: { ...box.env, ...env } };
  return (await resolveServer(requireApproved(loadServers(host), name), host)).env.KEY;
}

test("a team's entry gets a stored secret where its variable is unset, and the review says so", async () => {
  const box = sandbox();
  const entry = (KEY) => ({ command: "x", env: { KEY } });
  box.write(".mcp.json", { mcpServers: { a: entry("${SHOP_KEY}"), b: entry("${secret:SHOP_KEY}") } });
  expect(await box.run(["secret", "set", "SHOP_KEY"], { input: "\ufeffCANARY one\r\n" })).toMatchObject({
    code: 0,
  });

  const review = await box.run(["approve"]);
  expect(review.code).toBe(1);
  expect(review.stderr.match(/Secrets +gets your stored SHOP_KEY/g)).toHaveLength(2);
  expect(await box.run(["approve", "a", "typo", "--yes"])).toMatchObject({ code: 1, stdout: "" });
  expect((await box.run(["approve", "--yes"])).stdout).toMatch(/"a".*\n.*"b"/);
  expect((await box.run(["approve"])).stdout).toContain("Nothing is pending");

  expect(await given(box, "a")).toBe("CANARY one");
  expect(await given(box, "a", { SHOP_KEY: "set" })).toBe("set");
  expect(await given(box, "b", { SHOP_KEY: "set" })).toBe("CANARY one");
  const listed = await box.run(["secret", "list", "--json"]);
  expect(JSON.parse(listed.stdout)).toEqual([{ name: "SHOP_KEY", usedBy: ["a", "b"] }]);

  expect((await box.run(["secret", "remove", "SHOP_KEY"])).stderr).toContain("a, b");
  expect(box.read("~/.local/state/mcpyard/credentials.json")).not.toContain("CANARY");
  await expect(given(box, "a")).rejects.toMatchObject({ code: "VARIABLE_UNSET" });
});

test("a secret's command runs at each start, in the home folder, and a failure hides what it printed", async () => {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { a: { command: "x", env: { KEY: "${secret:k}" } } } });
  await box.run(["secret", "set", "k", "--command", "sh key.sh"]);
  box.write("key.sh", "echo clone");
  for (const value of ["one", "two"]) {
    box.write("~/key.sh", `echo ${value}`);
    expect(await given(box, "a")).toBe(value);
  }
  box.write("~/key.sh", "echo CANARY; echo CANARY is locked >&2; exit 3");
  await expect(given(box, "a")).rejects.toMatchObject({
    code: "SECRET_COMMAND_FAILED",
    hint: "*** is locked",
  });
  box.write("~/key.sh", "yes");
  await expect(given(box, "a")).rejects.toThrow("64 KiB");
});

test.each([
  [["k", "CANARY"], "x"],
  [["k=CANARY"], "x"],
  [["mcpb/CANARY"], "x"],
  [["k"], "\n"],
  [["k"], Buffer.from("CANARY", "utf16le")],
  [["k"], "x".repeat(64 * 1024 + 1)],
])("secret set %j refuses bad input, stores nothing and repeats nothing", async (args, input) => {
  const box = sandbox();
  const { code, stderr } = await box.run(["secret", "set", ...args], { input });
  expect(code).not.toBe(0);
  expect(stderr).not.toContain("CANARY");
  expect(box.exists("~/.local/state/mcpyard/credentials.json")).toBe(false);
});

test("a user config that gains a secret becomes private, and otherwise keeps its mode", async () => {
  const box = sandbox();
  box.write(box.userConfig, {}, { mode: 0o644 });
  const modeAfter = async (name, pair) => {
    await box.run(["add", name, "-e", pair, "--", "x"]);
    return statSync(box.userConfig).mode & 0o777;
  };
  expect(await modeAfter("a", "LOG_LEVEL=debug")).toBe(0o644);
  expect(await modeAfter("b", "API_KEY=CANARY")).toBe(0o600);
});
