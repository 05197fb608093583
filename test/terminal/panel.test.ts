import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { cliPath, isRunning, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { startsOf, tinyServer } from "@mcpyard/testing/tiny-server";
import { expect, test } from "vitest";
import { coloured, openTerminal } from "./tmux.mjs";

const published = (name) => join(repoRoot, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

function withOneServer() {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { fs: tinyServer(box, "fs") } });
  return box;
}

/** The shell has its screen, its cursor, its wrapping and its line discipline back. */
async function expectRestored(terminal) {
  expect(await terminal.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}")).toBe("0 1 1\n");
  expect(await terminal.screen()).not.toContain("MCP servers");
  expect(terminal.box.read("modes-after")).toBe(terminal.box.read("modes-before"));
}

// In a subshell, since bash itself resets the modes after a command that a signal has ended.
const recordingModes = (command) =>
  `(stty -g > modes-before; ${command}; code=$?; stty -g > modes-after; exit $code)`;

test("bare mcpyard opens the panel, with its review, tools and stderr", async () => {
  const box = sandbox();
  for (const name of ["everything", "filesystem"])
    box.write(`~/bin/mcp-server-${name}`, `#!/bin/sh\nexec node '${published(name)}' "$@"\n`, {
      mode: 0o755,
    });
  const mcpServers = {
    everything: { command: "mcp-server-everything" },
    fs: { command: "mcp-server-filesystem", args: ["."] },
    docs: { command: "mcp-server-filesystem", args: ["handbook"] },
    notion: { type: "http", url: (await oauthMock()).url },
    sentry: { type: "http", url: "https://sentry.invalid/mcp", disabled: true },
  };
  box.write(box.userConfig, { mcpServers });
  const headers = { Authorization: "Bearer ${CORP_TOKEN}" };
  box.write(".mcp.json", {
    mcpServers: { corp: { type: "sse", url: "https://mcp.corp.example/sse", headers } },
  });

  const terminal = await openTerminal(box, { rows: 18 });
  await terminal.run(
    "mcpyard",
    /1 to sign in · 1 failed.*❯ corp.*16 tools.*14 tools.*State +It comes from this project/s,
  );
  await terminal.press(
    "a",
    /^Review {2}corp\n.*Sends +CORP_TOKEN to https:\/\/mcp\.corp\.example\n.*y Approve/s,
  );
  await terminal.press(
    "n Down Down Enter Down",
    /❯ read_text_file +allow.*read_text_file\(path, tail\?, head\?\)/s,
  );
  await terminal.press("Enter", /fs › read_text_file.*path {2}string · required/s);
  await terminal.press("q q Down i", /Stderr\n(.*\n)*.*None of the specified directories/);
});

test("the manual's picture is what `npm run picture` makes", async () => {
  const made = await startProcess(process.execPath, ["scripts/panel-picture.mjs"], { cwd: repoRoot }).done;
  expect(made.stdout, made.stderr).toBe(readFileSync(join(repoRoot, "docs/panel.svg"), "utf8"));
});

test("it follows the size of the window", async () => {
  const box = sandbox();
  const entries = Array.from({ length: 60 }, (_, index) => [`服务-${index}`, { command: "unused" }]);
  box.write(box.userConfig, { mcpServers: Object.fromEntries(entries) });
  const terminal = await openTerminal(box);
  await terminal.run(
    "mcpyard panel --no-connect",
    /^MCP servers {2}60 configured +↓ 1–12 of 60\n.*q Quit\n$/s,
  );
  await terminal.press("End", "❯ 服务-59");
  await terminal.tmux("resize-window", "-x", "50", "-y", "12");
  await terminal.shows(/^MCP servers.*↑ 56–60 of 60\n.*❯ 服务-59 +stdio · idle\n.*q Quit\n$/s);
  await terminal.tmux("resize-window", "-x", "120", "-y", "80");
  await terminal.shows(/^MCP servers {2}60 configured\n\n {2}服务-0 .*\n─{120}\n.*q Quit\n$/s);
});

test.each([
  ["q", 0, (terminal) => terminal.press("q")],
  ["Ctrl-C", 0, (terminal) => terminal.press("C-c")],
  ["SIGTERM", 143, (terminal) => process.kill(terminal.pid(), "SIGTERM")],
  ["SIGINT", 130, (terminal) => process.kill(terminal.pid(), "SIGINT")],
])("%s restores the terminal and stops the servers", async (_, code, end) => {
  const terminal = await openTerminal(withOneServer());
  await terminal.run(recordingModes("mcpyard panel"), "connected");
  await end(terminal);
  await terminal.shows(`exit=${code}\n`);
  await expectRestored(terminal);
  expect(isRunning(startsOf(terminal.box, "fs")[0])).toBe(false);
});

test("closing the window leaves no process", async () => {
  const terminal = await openTerminal(withOneServer());
  await terminal.run("mcpyard panel", "connected");
  await terminal.tmux("kill-server");
  await expect.poll(() => [terminal.pid(), ...startsOf(terminal.box, "fs")].filter(isRunning)).toEqual([]);
});

test("Ctrl-Z gives the shell its screen, and fg brings the panel back", async () => {
  const terminal = await openTerminal(withOneServer());
  await terminal.run("mcpyard panel", "connected");
  await terminal.press("C-z", "Stopped");
  expect(await terminal.tmux("display", "-p", "#{alternate_on} #{cursor_flag}")).toBe("0 1\n");
  await terminal.run("fg", "connected");
  await terminal.press("Enter", "❯ hello");
});

test("a host's REPL gets control back, and a host that crashes still restores the terminal", async () => {
  const box = withOneServer();
  symlinkSync(join(repoRoot, "node_modules"), box.path("node_modules"));
  box.write(
    "repl.mjs",
    `import { createInterface } from "node:readline";
     import { openPanel } from "@mcpyard/panel";
     process.on("SIGUSR2", () => { throw new Error("crashed"); });
     console.log("pid", process.pid);
     for await (const line of createInterface({ input: process.stdin, output: process.stdout })) {
       if (line === "/mcp") await openPanel();
       console.log("done:", line);
     }`,
  );
  const terminal = await openTerminal(box);
  await terminal.run(recordingModes("node repl.mjs"), /pid \d+/);
  const pid = Number(/pid (\d+)/.exec(await terminal.screen())[1]);
  await terminal.press("/mcp Enter", "connected");
  await terminal.press("Enter q q", "done: /mcp");
  await terminal.press("hello Enter", /\/mcp\ndone: \/mcp\nhello\ndone: hello\n/);
  await terminal.press("/mcp Enter", "connected");
  process.kill(pid, "SIGUSR2");
  await terminal.shows(/Error: crashed.*exit=1/s);
  await expectRestored(terminal);
});

test("states have colours, unless NO_COLOR is set", async () => {
  const terminal = await openTerminal(withOneServer());
  await terminal.run("mcpyard panel");
  await terminal.shows(coloured(32, "connected"), "-e");
  await terminal.press("q", "exit=0");
  await terminal.run("NO_COLOR=1 mcpyard panel", "connected");
  expect(await terminal.screen("-e")).not.toContain("\x1b");
});

test("a pasted yes does not approve", async () => {
  const box = sandbox();
  box.write(".mcp.json", { mcpServers: { corp: tinyServer(box, "corp") } });
  const terminal = await openTerminal(box);
  await terminal.run("mcpyard panel", "pending approval");
  await terminal.press("Enter r d s o q a Enter", "Let this server run");
  await terminal.tmux("set-buffer", "yes\n");
  await terminal.tmux("paste-buffer", "-p");
  await terminal.press("n q", "exit=0");
  expect(startsOf(box, "corp")).toEqual([]);
  expect((await box.run(["list"])).stdout).toContain("pending approval");
});

test("approving, reconnecting, disabling and rejecting reach a running gateway", async () => {
  const box = sandbox();
  box.write(".mcp.json", { mcpServers: { corp: tinyServer(box, "corp") } });
  const gateway = { command: process.execPath, args: [cliPath, "gateway"], env: box.env, cwd: box.cwd };
  const { client, call, notifications } = await connectClient("SDK 1.x", gateway);
  const isOffered = async () => (await client.listTools()).tools.some(({ name }) => name === "corp__hello");
  const servingPid = async () => Number((await call("corp__hello").catch(() => undefined))?.content[0].text);
  expect(await isOffered()).toBe(false);

  const terminal = await openTerminal(box);
  await terminal.run("mcpyard panel", "pending approval");
  await terminal.press("a", "Let this server run");
  await terminal.press("y", "connected");
  await expect.poll(isOffered).toBe(true);
  await expect
    .poll(() => notifications.map(({ method }) => method))
    .toContain("notifications/tools/list_changed");

  // The gateway's own copy is another process than the panel's, and is restarted too.
  const first = await servingPid();
  await terminal.press("r", "Reconnected");
  await expect.poll(() => isRunning(first)).toBe(false);
  await expect.poll(servingPid).toBeGreaterThan(0);

  const second = await servingPid();
  await terminal.press("d", "disabled");
  await expect.poll(async () => [await isOffered(), isRunning(second)]).toEqual([false, false]);
  await terminal.press("d", "connected");
  await expect.poll(isOffered).toBe(true);
  await terminal.press("x", "rejected");
  await expect
    .poll(async () => [await isOffered(), startsOf(box, "corp").some(isRunning)])
    .toEqual([false, false]);
});
