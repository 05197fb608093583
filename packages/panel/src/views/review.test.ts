import { openYard } from "@mcpyard/client";
import { sandbox } from "@mcpyard/testing";
import { oauthMock } from "@mcpyard/testing/oauth-setup";
import { KEY, pasted, showPanel, virtualTerminal } from "@mcpyard/testing/panel-terminal";
import { startsOf, tinyServer } from "@mcpyard/testing/tiny-server";
import { approveServer, loadServers, rejectServer, reviewServer } from "@mcpyard/trust";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";

const QUESTION = "Let this server run in this project?";
const approve = (box, name) => approveServer(name, reviewServer(name, box.host).digest, box.host);
const stateOf = (box) => loadServers(box.host).statuses[0].state;

function withProjectEntry(more = {}) {
  const box = sandbox();
  const write = (fields) =>
    box.write(".mcp.json", { mcpServers: { corp: { ...tinyServer(box, "corp"), ...fields } } });
  write(more);
  return { box, write };
}

const manyVariables = {
  env: Object.fromEntries(Array.from({ length: 70 }, (_, index) => [`V${index}`, "x"])),
};

test("a shows what will run, and y approves and starts it", async () => {
  const { box } = withProjectEntry({ env: { NODE_NO_WARNINGS: "1" } });
  const panel = showPanel(box.host);
  await panel.press("a", QUESTION);
  expect(panel.screen()).toContain("Sets      NODE_NO_WARNINGS=1");
  expect(startsOf(box, "corp")).toEqual([]);
  await panel.press("y", /stdio · connected · 1 tool.*Approved "corp"/s);
  expect(stateOf(box)).toBe("enabled");
});

test("x stops an approved server, and a reviews it again", async () => {
  const { box } = withProjectEntry();
  await approve(box, "corp");
  const panel = showPanel({ ...box.host, connect: false });
  await panel.press("x", "[project, rejected]");
  expect(stateOf(box)).toBe("rejected");
  await panel.press("a", QUESTION);
  await panel.press("n", "[project, rejected]");
});

test("an edited entry stops, and its review has the difference", async () => {
  const { box, write } = withProjectEntry({ env: { MODE: "safe" } });
  await approve(box, "corp");
  const panel = showPanel(box.host);
  await panel.shows("connected");
  write({ env: { MODE: "wild" } });
  await panel.shows("[project, pending approval]");
  await panel.press("a", 'Changed since you approved it:\n- env.MODE: "safe"\n+ env.MODE: "wild"');
  expect(startsOf(box, "corp")).toHaveLength(1);
});

test("no keys short of a yes run, or send a request for, a pending, rejected or edited entry", async () => {
  const [box, mock] = [sandbox(), await oauthMock()];
  const entries = (kind, more) => ({
    [`${kind}-stdio`]: { ...tinyServer(box, "project"), ...more },
    [`${kind}-http`]: { type: "http", url: mock.url, ...more },
    [`${kind}-helper`]: { type: "sse", url: mock.url, headersHelper: "touch helper-ran", ...more },
  });
  const write = (more) =>
    box.write(".mcp.json", {
      mcpServers: { ...entries("pending"), ...entries("rejected"), ...entries("edited", more) },
    });
  write();
  for (const name of Object.keys(entries("rejected"))) await rejectServer(name, box.host);
  for (const name of Object.keys(entries("edited"))) await approve(box, name);
  write({ timeout: 5000 });

  // Every key but a yes, and those that close the panel.
  const letters = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
  const others = [
    ...letters.filter((key) => !/[yYqax/]/.test(key)),
    KEY.enter,
    "\t",
    "\x1b[C",
    "\x1by",
    pasted("y"),
  ];
  const panel = showPanel(box.host);
  await panel.shows("9 configured · 6 pending approval");
  for (const [row, { entry }] of loadServers(box.host).statuses.entries()) {
    const select = `g${KEY.down.repeat(row)}`;
    for (const key of others) panel.type(`${select}${key}\x1b[D`);
    await panel.press(`${select}a`, new RegExp(`^Review  ${entry.name}\n`));
    panel.type(others.filter((key) => !/^[nN]$/.test(key)).join(""));
    await panel.press("n", "MCP servers");
  }
  const walk = fc.constantFrom(..."adrsoixn", KEY.enter, KEY.up, KEY.down, "\x1b[D", pasted("ay"));
  for (const key of fc.sample(walk, 300)) {
    panel.type(key);
    await new Promise(setImmediate);
  }
  panel.input.end();
  await panel.closed;

  expect(loadServers(box.host).approved).toEqual([]);
  expect([startsOf(box, "project"), mock.calls, box.exists("helper-ran")]).toEqual([[], [], false]);
});

test("keys on a pending entry do not reach the user's server of that name", async () => {
  const { box } = withProjectEntry();
  box.write(box.userConfig, { mcpServers: { corp: tinyServer(box, "own") } });
  const panel = showPanel(box.host);
  await panel.shows(/❯ corp +stdio · \[project, pending approval\]\n {2}corp +stdio · connected/);
  panel.type("rdq");
  await panel.closed;
  expect(startsOf(box, "own")).toHaveLength(1);
  expect(loadServers(box.host).statuses.map(({ state }) => state)).toEqual(["pending", "enabled"]);
});

test("a yes that was typed before the review was painted does not count", async () => {
  const { box } = withProjectEntry();
  const panel = showPanel(box.host);
  await panel.shows("pending approval");
  await panel.press("ay", "There is more to read");
  expect(stateOf(box)).toBe("pending");
});

test("a yes counts only once every row has been on screen", async () => {
  const { box } = withProjectEntry(manyVariables);
  const panel = showPanel({ ...box.host, connect: false });
  await panel.press("a", /^Review {2}corp.*More below/s);
  let seen = panel.screen();
  // Neither a jump nor several pages between two frames can skip a row.
  for (const keys of [KEY.end, KEY.pageDown.repeat(9)]) {
    await panel.press("y", "There is more to read");
    panel.type(keys);
    await panel.settle();
    seen += panel.screen();
  }
  await panel.press("y", "There is more to read");
  expect(stateOf(box)).toBe("pending");
  await panel.press(" ", QUESTION);
  expect(new Set(`${seen}${panel.screen()}`.match(/V\d+=x/g)).size).toBe(70);
  await panel.press("y", 'Approved "corp"');
});

test("a terminal too small to show the review cannot approve, and a new width starts it again", async () => {
  const { box } = withProjectEntry(manyVariables);
  const panel = showPanel(box.host, virtualTerminal({ columns: 80, rows: 3 }));
  await panel.press("a", "Enlarge the terminal");
  for (const key of " ".repeat(99)) panel.type(key);
  await panel.settle();
  panel.type("y");
  panel.resize(80, 24);
  await panel.press(" ", /^Review {2}corp +↑?↓/);
  panel.resize(60, 24);
  await panel.shows(/^Review {2}corp +↓ 1–/);
  expect(stateOf(box)).toBe("pending");
});

test("characters of disputed width cannot push a part of the review off the screen", async () => {
  // This mark has no width by Unicode's present tables, and a column in terminals with older ones.
  const { box } = withProjectEntry({ env: { A: `漢${"\u1ab0".repeat(90)};payload;end` } });
  const panel = showPanel(box.host);
  await panel.press("a", QUESTION);
  expect(panel.screen().replace(/\s/g, "")).toContain(";payload;end");
});

test("an entry that changes under the review closes it", async () => {
  const { box, write } = withProjectEntry();
  const panel = showPanel(box.host);
  await panel.press("a", QUESTION);
  write({ env: { NEW: "1" } });
  await panel.shows(/^MCP servers.*changed while you were reading/s);
  panel.type("yq");
  await panel.closed;
  expect(stateOf(box)).toBe("pending");
});

test("a yes does not cover a change that the panel has not noticed", async () => {
  const { box, write } = withProjectEntry();
  const yard = await openYard(box.host);
  onTestFinished(() => yard.close());
  const panel = showPanel({ yard });
  await panel.press("a", QUESTION);
  write({ env: { NEW: "1" } });
  await panel.press("y", "so it was not approved");
  expect([stateOf(box), startsOf(box, "corp")]).toEqual(["pending", []]);
});
