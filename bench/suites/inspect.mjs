// How long the panel takes to paint after a key, and the doctor to report, on usual and large configs.
import assert from "node:assert/strict";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { diagnose } from "@mcpyard/doctor";
import { openPanel } from "@mcpyard/panel";
import { createSandbox } from "@mcpyard/testing/sandbox";
import { tinyServer } from "@mcpyard/testing/tiny-server";
import { report, timeSideBySide } from "../lib/measure.mjs";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** `press(keys, wanted)` resolves once the panel has written that text. */
function drivePanel(options) {
  const [input, output] = [new PassThrough(), new PassThrough({ encoding: "utf8" })];
  const closed = openPanel({ ...options, input, output });
  async function press(keys, wanted) {
    input.write(keys);
    for (let text = ""; !text.includes(wanted); text += output.read() ?? "") await once(output, "readable");
  }
  return { press, close: () => input.end() && closed };
}

const rows = [];
for (const [entries, toolCount] of [
  [10, 50],
  [500, 5000],
]) {
  const box = createSandbox();
  const tools = many(toolCount, (index) => ({
    name: `tool-${index}`,
    description: "Does a job. ".repeat(20),
  }));
  const pending = many(entries - 1, (index) => [`s${index}`, { command: "npx", args: [`server-${index}`] }]);
  box.write(".mcp.json", { mcpServers: Object.fromEntries(pending) });
  box.write(box.userConfig, { mcpServers: { real: tinyServer(box, "real", { tools }) } }, { mode: 0o600 });

  const panel = drivePanel(box.host);
  await panel.press("G", `connected · ${toolCount} tools`);
  const times = await timeSideBySide(
    {
      "select a server": () => panel.press("g", "❯ s0"),
      "open a review": () => panel.press("a", "Let this server run"),
      "open the tools": () => panel.press("nG\r", "❯ tool-0"),
      "filter them": () => panel.press(`/-${toolCount - 1}\r`, `❯ tool-${toolCount - 1}`),
      "open a tool": () => panel.press("\r", `mcp__real__tool-${toolCount - 1}`),
      "go back": () => panel.press("qq", "❯ real"),
      "diagnose()": async () => {
        const { findings, servers } = await diagnose(box.host);
        assert.equal(findings.filter(({ kind }) => kind === "pending").length, entries - 1);
        assert.equal(servers.at(-1).checkup.tools, toolCount);
      },
    },
    { rounds: 7 },
  );
  rows.push({ config: `${entries} entries, ${toolCount} tools`, ...times });
  await panel.close();
  await box.dispose();
}
report("Median milliseconds", rows);
