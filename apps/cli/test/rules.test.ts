import { join } from "node:path";
import { repoRoot, sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { parseSince } from "../src/commands/oversee/since.js";

function boxWithServers() {
  const box = sandbox();
  const fs = { command: join(repoRoot, "node_modules/.bin/mcp-server-filesystem"), args: [box.cwd] };
  const stub = {
    command: process.execPath,
    args: [join(repoRoot, "test/support/stub-server.mjs")],
    env: { API_KEY: "k3y-s3cret" },
  };
  box.write(box.userConfig, { mcpServers: { fs, stub } });
  return box;
}

const linesOf = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("a person denies writes, asks before one tool, and reads what happened", async () => {
  const box = boxWithServers();
  const write = ["call", "fs", "write_file", `path=${box.path("a.txt")}`, "content=private"];
  expect((await box.run(["deny", "fs", "@writes"])).stdout).toContain(
    'Denied @writes of "fs" in this project',
  );
  const listed = await box.run(["tools", "fs"]);
  expect(listed.stdout).toContain("read_text_file");
  expect(listed.stdout).not.toMatch(/^write_file/m);
  expect(listed.stderr).toContain(
    '"write_file" is denied: the user\'s policy for this project says deny for "@writes"',
  );
  expect(await box.run([...write, "--yes"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("mcpyard rules"),
  });

  await box.run(["ask", "fs", "mcp__fs__write_file"]);
  expect(await box.run(write)).toMatchObject({ code: 1, stderr: expect.stringContaining("use --yes") });
  expect(box.exists("a.txt")).toBe(false);
  expect((await box.run([...write, "--yes"])).code).toBe(0);
  expect(box.read("a.txt")).toBe("private");

  expect(JSON.parse((await box.run(["rules", "--json"])).stdout)).toMatchObject([
    { server: "fs", tool: "@writes", verdict: "deny", scope: "local" },
    { server: "fs", tool: "write_file", verdict: "ask", scope: "local" },
  ]);
  const calls = linesOf(await box.run(["logs", "fs", "--json"])).filter(({ event }) => event === "call");
  expect(calls.map(({ outcome, caller }) => `${outcome} ${caller}`)).toEqual([
    "denied cli",
    "denied cli",
    "ok cli",
  ]);
  expect((await box.run(["logs", "--here", "--since", "1h"])).stdout).toMatch(
    /fs +ok +write_file\(path, content\) {2}by cli, \d/,
  );
  expect((await box.run(["logs", "--here"], { cwd: box.home })).stderr).toContain(
    "Nothing is logged that fits",
  );
  expect((await box.run(["rules"], { cwd: box.home })).stderr).toContain("No rules");
});

test("a slip in a name is caught, and an allowance that changes nothing says why", async () => {
  const box = boxWithServers();
  await box.run(["tools", "stub"]);
  expect(await box.run(["deny", "stubb"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean "stub"?'),
  });
  expect((await box.run(["deny", "stub", "ecko"])).stderr).toContain('Did you mean "echo"?');
  await box.run(["deny", "*", "e*", "--everywhere"]);
  expect((await box.run(["allow", "stub", "echo"])).stderr).toContain(
    'A stricter rule still holds: the user\'s policy for every project says deny for "e*"',
  );
  await box.run(["deny", "*", "e*", "--everywhere", "--remove"]);
  expect((await box.run(["call", "stub", "echo", "text=hi"])).stdout).toBe("hi");
});

test("logs follows live, and says why a server died without its secret", async () => {
  const box = boxWithServers();
  const following = box.start(["logs", "-f", "stub"]);
  await box.run(["call", "stub", "crash"]);
  await expect
    .poll(() => following.output.stdout)
    .toMatch(/stub +died +"stub" exited with code 3\n +\| fatal: \*\*\*\n/);
});

test.each([
  ["90m", "2027-03-10T10:30"],
  ["1h 30 minutes ago", "2027-03-10T10:30"],
  ["Today", "2027-03-10T00:00"],
  ["yesterday", "2027-03-09T00:00"],
  ["9:05", "2027-03-10T09:05"],
  ["14:30", "2027-03-09T14:30"],
  ["2027-03-01", "2027-03-01T00:00"],
  ["2027-03-01 8:15", "2027-03-01T08:15"],
  ["2027-03-01T08:15:00.250Z", "2027-03-01T08:15:00.250Z"],
])("--since %s", (typed, meant) => {
  expect(parseSince(typed, new Date("2027-03-10T12:00"))).toEqual(new Date(meant));
});

test.each(["", "5", "3 months", "2027-02-30", "25:00", "01/02/2027"])("--since %j is refused", (typed) => {
  expect(() => parseSince(typed)).toThrow("--since takes");
});

test("a tool can be named as the gateway or an agent shows it, also before its server has ever run", async () => {
  const box = boxWithServers();
  await box.run(["deny", "fs", "fs__edit_file", "mcp__yard__fs__move_*", "yard_fs__write_file"]);
  await box.run(["tools", "fs"]);
  await box.run(["deny", "fs", "fs_read_file"]);
  const rules = JSON.parse((await box.run(["rules", "--json"])).stdout);
  expect(rules.map(({ tool }) => tool)).toEqual(["edit_file", "move_*", "write_file", "read_file"]);
});

test("a call that is denied by its name starts no server, and is logged", async () => {
  const box = boxWithServers();
  box.write(box.userConfig, {
    ...JSON.parse(box.read(box.userConfig)),
    policy: { stub: { tools: { "*": "deny", echo: "allow" } } },
  });
  expect(await box.run(["call", "stub", "pid"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is denied"),
  });
  expect(linesOf(await box.run(["logs", "--json"]))).toMatchObject([{ tool: "pid", outcome: "denied" }]);
  expect((await box.run(["call", "stub", "mcp__stub__echo", "text=hi"])).stdout).toBe("hi");
});
