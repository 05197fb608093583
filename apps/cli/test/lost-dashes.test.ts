import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";

test.each([
  ["fs npx -y pkg", { command: "npx", args: ["-y", "pkg"] }],
  ["fs -e A=1 B=2 npx -y pkg --help", { args: ["-y", "pkg", "--help"], env: { A: "1", B: "2" } }],
  ["fs docker run -e KEY --rm image", { args: ["run", "-e", "KEY", "--rm", "image"] }],
  ["fs node a.js -e A=1", { args: ["a.js"], env: { A: "1" } }],
])("add %s needs no --", async (line, entry) => {
  const box = sandbox();
  const { code, stderr } = await box.run(["add", "--scope=user", ...line.split(" ")]);
  expect(code, stderr).toBe(0);
  expect(JSON.parse(box.read(box.userConfig)).mcpServers.fs).toMatchObject(entry);
});

test("a scope among the server's options is pointed out", async () => {
  const { stderr } = await sandbox().run("add fs npx -y pkg -s user".split(" "));
  expect(stderr).toContain("-s stands after the command");
});

test("run gives the agent the options that it does not know", async () => {
  const { stdout } = await sandbox().run("run claude --dry-run --json --continue --json".split(" "));
  expect(JSON.parse(stdout).args.join(" ")).toContain("--continue --json");
});
