import { planPin } from "@mcpyard/client/oversight";
import { setRules } from "@mcpyard/policy";
import { sandbox } from "@mcpyard/testing";
import { KEY, showPanel } from "@mcpyard/testing/panel-terminal";
import { mockHttp, toolNamed, yardOf } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";

async function setUp() {
  const [box, mock] = [sandbox(), await mockHttp(["get", "put", "*"].map((name) => toolNamed(name)))];
  box.write(box.userConfig, { mcpServers: { db: mock.entry } });
  return { box, mock };
}

test("a key changes a tool's verdict for other processes, and the log shows their calls live", async () => {
  const { box } = await setUp();
  await setRules("db", ["put"], "ask", { ...box.host, everywhere: true });
  const panel = showPanel(box.host);
  await panel.shows("3 tools");
  await panel.press(KEY.enter, /❯ get +allow\n +put +ask/);
  await panel.press("d", /❯ get +deny/);
  await panel.press(`${KEY.down}a`, "A stricter rule still holds");
  await panel.press(`${KEY.down}a`, "would cover other tools too");
  await panel.press("ql", "started");
  const db = (await yardOf(box)).connection("db");
  await expect(db.callTool("get", { "id\u001b[2J": 1 })).rejects.toMatchObject({ code: "TOOL_DENIED" });
  await panel.shows(/db +denied +get\(id\\u001b\[2J\)/);
});

test("a pinned server's diff is accepted only once it has all been shown", async () => {
  const { box, mock } = await setUp();
  await (await planPin("db", box.host)).apply();
  mock.tools[0] = toolNamed("get", { description: `${"filler\n".repeat(25)}the catch` });
  const panel = showPanel(box.host);
  await panel.shows("It has changed since it was pinned");
  await panel.press(KEY.enter, /❯ get +held/);
  await panel.press("p", "Changed tool get");
  await panel.press("y", "There is more to read");
  await panel.press(" ", "the catch");
  await panel.press("y", /❯ get +allow/);
  expect((await planPin("db", box.host)).drift.lines).toEqual([]);
});
