import { isRunning } from "@mcpyard/testing";
import { sharingBox } from "@mcpyard/testing/sharing";
import { stub, textOf } from "@mcpyard/testing/upstreams";
import { yardOf } from "@mcpyard/testing/yards";
import { approveServer, reviewServer } from "@mcpyard/trust";
import { expect, test } from "vitest";
import { rejectEntry, resetChoices } from "./index.js";

test.each([
  ["a rejection", (host) => rejectEntry("corp", host)],
  ["a reset", (host) => resetChoices(host)],
  ["a reset of all projects, from another", (host) => resetChoices({ ...host, cwd: host.home, all: true })],
])("%s ends the shared process of a project's server, and no other", async (_, withdraw) => {
  const box = sharingBox({});
  const [share, { host }] = [{ share: true }, box];
  const projects = { [box.cwd]: { policy: { corp: share } } };
  box.write(box.userConfig, { mcpServers: { own: stub() }, policy: { own: share }, projects });
  box.write(".mcp.json", { mcpServers: { corp: stub() } });
  await approveServer("corp", reviewServer("corp", host).digest, host);
  const yard = await yardOf(box);
  const pids = [textOf(await yard.callTool("mcp__corp__pid")), textOf(await yard.callTool("mcp__own__pid"))];
  await yard.close();
  expect(pids.map((pid) => isRunning(pid))).toEqual([true, true]);
  await withdraw(host);
  expect(pids.map((pid) => isRunning(pid))).toEqual([false, true]);
});
