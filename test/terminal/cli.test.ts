import { sandbox } from "@mcpyard/testing";
import { startsOf, tinyServer } from "@mcpyard/testing/tiny-server";
import { loadServers } from "@mcpyard/trust";
import { expect, test } from "vitest";
import { coloured, openTerminal } from "./tmux.mjs";

function withPendingServer() {
  const box = sandbox();
  box.write(".mcp.json", { mcpServers: { corp: tinyServer(box, "corp") } });
  return box;
}

/** After a yes, a machine that can confine a server offers to. */
async function answer(terminal, keys, outcome) {
  await terminal.press(keys, /Confine it|exit=\d/);
  if ((await terminal.screen()).includes("Confine it")) await terminal.press("Enter");
  await terminal.shows(outcome);
}

test.each([
  ["y Enter", 'Approved "corp" for this project\nexit=0', "enabled"],
  ["n Enter", "\nerror: Not approved\nexit=1", "pending"],
  ["Enter", "\nerror: Not approved\nexit=1", "pending"],
  ["y C-c", "error: Cancelled\nexit=1", "pending"],
  ["C-d", "error: Cancelled\nexit=1", "pending"],
])("approve, answered with %s", async (keys, outcome, state) => {
  const terminal = await openTerminal(withPendingServer());
  await terminal.run(
    "mcpyard approve corp",
    /Runs +.*tiny-server.*Let this server run in this project\? \[y\/N\]/s,
  );
  await answer(terminal, keys, outcome);
  expect(loadServers(terminal.box.host).statuses[0].state).toBe(state);
  expect(startsOf(terminal.box, "corp")).toEqual([]);
});

test("bare approve walks through what is pending, and a no skips only that one", async () => {
  const box = sandbox();
  box.write(".mcp.json", { mcpServers: { first: { command: "a" }, second: { command: "b" } } });
  const terminal = await openTerminal(box);
  await terminal.run("mcpyard approve", /Server +first.*\[y\/N\]/s);
  await terminal.press("n Enter", /Server +second.*\[y\/N\]/s);
  await answer(terminal, "y Enter", "exit=1");
  expect(loadServers(box.host).statuses.map(({ state }) => state)).toEqual(["pending", "enabled"]);
});

test("secret set asks for the value and does not show it", async () => {
  const terminal = await openTerminal(sandbox());
  await terminal.run("mcpyard secret set KEY", "Value of KEY:");
  await terminal.press("CANARY Enter", "exit=0");
  expect(await terminal.screen()).not.toContain("CANARY");
  expect(terminal.box.read("~/.local/state/mcpyard/credentials.json")).toContain('"CANARY"');
});

test("a spinner turns while a server starts, and leaves nothing behind", async () => {
  const box = sandbox();
  const { command, args } = tinyServer(box, "slow");
  const gated = ["-c", 'until [ -e go ]; do sleep 0.05; done; exec "$@"', "sh", command, ...args];
  box.write(box.userConfig, { mcpServers: { slow: { command: "sh", args: gated } } }, { mode: 0o600 });
  const terminal = await openTerminal(box);
  await terminal.run("mcpyard doctor", /^[⠀-⣿] Waiting for slow\n/);
  const frame = (await terminal.screen())[0];
  await terminal.shows(new RegExp(`^(?!${frame})[⠀-⣿] Waiting`));
  box.write("go", "");
  await terminal.shows(/^SCOPE +FOUND +FILE\n.*No problems found.\nexit=0/s);
  expect(await terminal.screen()).not.toMatch(/[⠀-⣿]|Waiting/);
});

test("output has colours on a terminal, and none with NO_COLOR or in a pipe", async () => {
  const terminal = await openTerminal(withPendingServer(), { columns: 160 });
  await terminal.run("mcpyard list; mcpyard get nothing", "exit=1");
  expect(await terminal.screen("-e")).toMatch(coloured(33, "pending approval"));
  expect(await terminal.screen("-e")).toMatch(coloured(31, "error:"));
  await terminal.run("mcpyard list | cat", /pending approval.*exit=0/s);
  expect(await terminal.screen("-e")).not.toContain("\x1b");
  await terminal.run(
    "export NO_COLOR=1; mcpyard list; mcpyard doctor; mcpyard get nothing",
    /warning: corp.*exit=1/s,
  );
  expect(await terminal.screen("-e")).not.toContain("\x1b");
});
