import { createInterface } from "node:readline";
import { openYard } from "@mcpyard/client";
import { setServerEnabled } from "@mcpyard/manage";
import { isRunning, sandbox } from "@mcpyard/testing";
import { KEY, showPanel, virtualTerminal } from "@mcpyard/testing/panel-terminal";
import { startsOf, tinyServer } from "@mcpyard/testing/tiny-server";
import { loadServers } from "@mcpyard/trust";
import { describe, expect, onTestFinished, test } from "vitest";

function withServers(scripts) {
  const box = sandbox();
  const entries = Object.entries(scripts).map(([name, script]) => [name, tinyServer(box, name, script)]);
  box.write(box.userConfig, { mcpServers: Object.fromEntries(entries) });
  return box;
}

function withIdleServers(count) {
  const box = sandbox();
  const entries = Array.from({ length: count }, (_, index) => [`server-${index}`, { command: "unused" }]);
  box.write(box.userConfig, { mcpServers: Object.fromEntries(entries) });
  return box;
}

describe("the list", () => {
  test("shows counts, each server's state and the keys", async () => {
    const box = withServers({ notion: { tools: [{ name: "a" }, { name: "b" }] }, fs: {} });
    box.write(".mcp.json", { mcpServers: { corp: { type: "sse", url: "https://corp.invalid/sse" } } });
    const panel = showPanel(box.host);
    await panel.shows(/2 tools\n.*1 tool/);
    expect(panel.screen().split("\n").slice(0, 5)).toEqual([
      "MCP servers  3 configured · 1 pending approval",
      "",
      "❯ corp     sse · [project, pending approval]",
      "  notion   stdio · connected · 2 tools",
      "  fs       stdio · connected · 1 tool",
    ]);
    await panel.press(KEY.down, "Enter: View tools · r Reconnect · d Disable · a Approve · x Reject");
  });

  test("follows a crash, stays down, and reconnects at r", async () => {
    const box = withServers({ fs: {} });
    const panel = showPanel(box.host);
    await panel.shows("connected");
    process.kill(startsOf(box, "fs")[0], "SIGKILL");
    await panel.shows(/1 failed.*stdio · failed.*was ended by SIGKILL/s);
    expect(startsOf(box, "fs")).toHaveLength(1);
    await panel.press("r", /connected · 1 tool.*Reconnected "fs"/s);
    expect(startsOf(box, "fs")).toHaveLength(2);
  });

  test("d stops a server and stores that, and d again starts it", async () => {
    const box = withServers({ fs: {} });
    const panel = showPanel(box.host);
    await panel.shows("connected");
    await panel.press("d", /stdio · disabled.*d Enable/s);
    expect(loadServers(box.host).statuses[0].state).toBe("disabled");
    await expect.poll(() => isRunning(startsOf(box, "fs")[0])).toBe(false);
    await panel.press("d", "stdio · connected");
    expect(loadServers(box.host).statuses[0].state).toBe("enabled");
  });

  test("keys typed ahead each meet the state that the one before has left", async () => {
    const box = withIdleServers(2);
    const panel = showPanel({ ...box.host, connect: false });
    panel.type(`ddd${KEY.down}ddq`);
    await panel.closed;
    expect(loadServers(box.host).statuses.map(({ state }) => state)).toEqual(["disabled", "enabled"]);
  });

  test("follows changes made elsewhere, and keeps the cursor on its server", async () => {
    const box = withIdleServers(2);
    const panel = showPanel({ ...box.host, connect: false });
    await panel.press(KEY.down, "❯ server-1");
    box.write(".mcp.json", { mcpServers: { first: { command: "unused" } } });
    await setServerEnabled("server-0", false, box.host);
    await panel.shows(/first .*pending.*\n {2}server-0 .*disabled\n❯ server-1/);
    box.write(".mcp.json", "{ oops");
    await panel.shows(/3 configured.*\.mcp\.json:1: .*last good reading/s);
  });

  test("scrolls, filters and resizes", async () => {
    const panel = showPanel({ ...withIdleServers(500).host, connect: false });
    await panel.shows(/500 configured +↓ 1–12 of 500\n/);
    await panel.press(KEY.end, /↑ 489–500 of 500.*❯ server-499/s);
    panel.resize(44, 10);
    await panel.shows(/^MCP servers.*❯ server-499.*q Quit$/s);
    panel.resize(20, 4);
    await panel.shows("Enlarge the");
    panel.resize(80, 24);
    await panel.press("/ER-42d", "Nothing matches.");
    await panel.press(`\x7f7${KEY.enter}`, /\/ ER-427\n❯ server-427 +stdio · idle\n\n/);
    await panel.press(KEY.escape, /❯ server-427.*\n {2}server-428|server-426.*\n❯ server-427/);
  });

  test("a key that does not apply says why", async () => {
    const panel = showPanel({ ...withIdleServers(1).host, connect: false });
    await panel.press("a", "Only project entries are approved or rejected");
    await panel.press("s", "Only HTTP and SSE servers have a sign-in");
  });

  test("a change that cannot be stored is reported, and the panel goes on", async () => {
    const box = withIdleServers(1);
    box.write("~/.local/state/mcpyard/switches.json", "damaged");
    const panel = showPanel(box.host);
    await panel.press("d", /Restore it from a backup, or move it away to start afresh.\nEnter/);
    expect(box.read("~/.local/state/mcpyard/switches.json")).toBe("damaged");
  });

  test("with no servers it says how to add one", async () => {
    await showPanel(sandbox().host).shows(/0 configured.*mcpyard add/s);
  });
});

describe("a server", () => {
  test("shows its tools, and a tool its parameters", async () => {
    const properties = {
      path: { type: "string", description: "The file" },
      mode: { enum: ["r", "w"], default: "r" },
    };
    const inputSchema = { type: "object", properties, required: ["path"] };
    const read = {
      name: "read",
      description: "Reads a file",
      inputSchema,
      annotations: { readOnlyHint: true },
    };
    const panel = showPanel(withServers({ fs: { tools: [{ name: "list" }, read] } }).host);
    await panel.shows("2 tools");
    await panel.press(
      KEY.enter + KEY.down,
      /fs {2}2 tools.*❯ read +allow +Reads a file.*read\(path, mode\?\)/s,
    );
    await panel.press(KEY.enter, /fs › read.*mcp__fs__read\nHints +read-only/s);
    expect(panel.screen()).toContain(
      '  path  string · required\n    The file\n  mode  "r" | "w" · default "r"',
    );
    await panel.press("qq", "MCP servers");
  });

  test("that fails shows its stderr, without its secrets", async () => {
    const box = sandbox();
    const entry = tinyServer(box, "bad", { stderr: "no access with $API_KEY", exitCode: 3 });
    box.write(box.userConfig, { mcpServers: { bad: { ...entry, env: { API_KEY: "CANARY-1234" } } } });
    const panel = showPanel(box.host);
    await panel.shows(/exited with code 3.*no access with \*\*\*/s);
    await panel.press(KEY.enter, /Stderr\nno access with \*\*\*.*env: {"API_KEY":"\*\*\*"}/s);
    expect(panel.terminal.written).not.toContain("CANARY");
  });

  test("cannot send the terminal any command", async () => {
    const trick = "x\x1b]0;title\x07\x1b[?1049l\x9b2J\u202e\r";
    const properties = { [trick]: { type: trick, description: trick, default: trick } };
    const tools = [
      { name: trick, title: trick, description: trick, inputSchema: { type: "object", properties } },
    ];
    const box = sandbox();
    box.write(box.userConfig, {
      mcpServers: { [trick]: tinyServer(box, "s", { tools, stderr: trick, stdout: trick }) },
    });
    const panel = showPanel({ ...box.host, color: false });
    await panel.shows("1 tool");
    await panel.press("i", "Stderr\nx\\u001b]0;title\\u0007\\u001b[?1049l\\u009b2J\\u202e");
    await panel.press(`q${KEY.enter}`, "Enter: Details");
    await panel.press(KEY.enter, "Parameters");
    const ownCommands = /^(\p{Cc}\[\?\d+[hl]){4}|\p{Cc}\[\d+;1H\p{Cc}\[2K/gu;
    expect(panel.terminal.written.replace(ownCommands, "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  });
});

describe("closing", () => {
  test.each([
    ["q", (panel) => panel.type("q")],
    ["Esc", (panel) => panel.type(KEY.escape)],
    ["Ctrl-C", (panel) => panel.type("i\x03")],
    ["the end of the input", (panel) => panel.input.end()],
  ])("by %s restores the terminal and stops the servers", async (_, close) => {
    const box = withServers({ fs: {} });
    const terminal = virtualTerminal();
    terminal.output.write("before");
    const panel = showPanel(box.host, terminal);
    await panel.shows("connected");
    expect(panel.input.isRaw).toBe(true);
    close(panel);
    await panel.closed;
    await panel.shows(/^before\n+$/);
    expect(panel.emulator.modes).toMatchObject({ bracketedPasteMode: false, wraparoundMode: true });
    expect(panel.input.destroyed || (!panel.input.isRaw && panel.input.isPaused())).toBe(true);
    expect(isRunning(startsOf(box, "fs")[0])).toBe(false);
  });

  test("gives a host's REPL its input and its servers back", async () => {
    const box = withServers({ used: {}, unused: {} });
    const yard = await openYard(box.host);
    onTestFinished(() => yard.close());
    await yard.connection("used").connect();
    const terminal = virtualTerminal();
    const lines = [];
    const repl = createInterface({ input: terminal.input, output: terminal.output, terminal: true });
    repl.on("line", (line) => lines.push(line));
    const listeners = () => [process.listenerCount("exit"), yard.listenerCount("state")];
    const before = listeners();

    const panel = showPanel({ yard }, terminal);
    await panel.shows(/used +stdio · connected · 1 tool\n {2}unused +stdio · idle/);
    await panel.press(KEY.enter, "hello");
    panel.type("qq");
    await panel.closed;

    terminal.type("next\r");
    await expect.poll(() => lines).toEqual(["next"]);
    expect(terminal.input.isRaw).toBe(true);
    expect(listeners()).toEqual(before);
    expect(yard.connections().map(({ state }) => state)).toEqual(["connected", "idle"]);
  });

  test("passes on what was logged meanwhile", async () => {
    const box = sandbox();
    const warnings = [];
    const logger = { debug() {}, warn: (message) => warnings.push(message) };
    const panel = showPanel({ ...box.host, env: { ...box.env, MCPYARD_START_TIMEOUT_MS: "soon" }, logger });
    await panel.shows("MCP servers");
    expect(warnings).toEqual([]);
    panel.type("q");
    await panel.closed;
    expect(warnings).toEqual([expect.stringContaining("MCPYARD_START_TIMEOUT_MS is ignored")]);
  });
});
