import { loadConfig } from "@mcpyard/config";
import { setServerEnabled } from "@mcpyard/manage";
import { isRunning, sandbox } from "@mcpyard/testing";
import { pidsIn, stub, textOf } from "@mcpyard/testing/upstreams";
import { mockHttp, yardOf } from "@mcpyard/testing/yards";
import { approveServer, loadServers, rejectServer, reviewServer } from "@mcpyard/trust";
import { describe, expect, test } from "vitest";
import { createConnection, requestReconnect } from "./index.js";

const approve = (box, name) => approveServer(name, reviewServer(name, box.host).digest, box.host);
const pidOf = async (yard, server) => Number(textOf(await yard.callTool(`mcp__${server}__pid`)));

describe("the trust gate", () => {
  test("only an approval itself can be connected, and no entry or copy of one", async () => {
    const box = sandbox();
    box.write(box.userConfig, { mcpServers: { s: stub() } });
    const [approved] = loadServers(box.host).approved;
    for (const raw of [
      stub(),
      loadConfig(box.host).entries[0],
      { ...approved },
      Object.create(approved),
      undefined,
    ]) {
      expect(() => createConnection(raw, box.host)).toThrow(
        expect.objectContaining({ code: "NOT_APPROVED" }),
      );
    }
    const connection = createConnection(approved, box.host);
    expect(await connection.list("tools")).not.toEqual([]);
    await connection.close();
  });

  test("an approval that is withdrawn after the yard opened starts nothing, even unwatched", async () => {
    const box = sandbox();
    box.write(".mcp.json", { mcpServers: { s: stub({ pids: box.path("pids") }) } });
    await approve(box, "s");
    const yard = await yardOf(box);
    const connection = yard.connection("s");
    await rejectServer("s", box.host);
    await expect(connection.callTool("echo")).rejects.toMatchObject({ code: "SERVER_STOPPED" });
    await expect(connection.reconnect()).rejects.toMatchObject({ code: "SERVER_STOPPED" });
    expect(() => yard.connection("s")).toThrow("rejected");
    expect(box.exists("pids")).toBe(false);
  });
});

describe("watching", () => {
  test("only what changed is started, stopped or restarted", async () => {
    const box = sandbox();
    const yard = await yardOf(box, { kept: stub(), edited: stub(), off: stub() }, { watch: true });
    const [kept, edited, off] = await Promise.all(["kept", "edited", "off"].map((name) => pidOf(yard, name)));
    box.write(box.userConfig, {
      mcpServers: { off: stub(), edited: stub({ v: 2 }), kept: stub(), added: stub() },
    });
    await setServerEnabled("off", false, box.host);
    await expect.poll(() => [kept, edited, off].map(isRunning)).toEqual([true, false, false]);
    expect(yard.connections().map(({ name }) => name)).toEqual(["edited", "kept", "added"]);
    expect([await pidOf(yard, "kept"), yard.findTool("mcp__off__pid")]).toEqual([kept, undefined]);
    expect(await pidOf(yard, "edited")).not.toBe(edited);
  });

  test("a project file that appears is pending, runs once approved, and stops when edited", async () => {
    const box = sandbox();
    const yard = await yardOf(box, undefined, { watch: true });
    box.write(".mcp.json", { mcpServers: { s: stub() } });
    await expect.poll(() => yard.servers.statuses[0]?.state).toBe("pending");
    await approve(box, "s");
    await expect.poll(() => yard.findConnection("s")).toBeDefined();
    const pid = await pidOf(yard, "s");
    box.write(".mcp.json", { mcpServers: { s: stub({ pids: box.path("pids") }) } });
    await expect.poll(() => isRunning(pid)).toBe(false);
    expect([await yard.listTools(), pidsIn(box.path("pids"))]).toEqual([[], []]);
  });

  test("a reconnect reaches the watching yards of the project once, and no others", async () => {
    const [box, mock] = [sandbox(), await mockHttp()];
    box.write("~/other/.git/HEAD", "");
    await requestReconnect("s", box.host);
    const yards = [
      await yardOf(box, { s: mock.entry }, { watch: true }),
      await yardOf(box, undefined, { watch: true }),
      await yardOf(box, undefined, { watch: true, cwd: box.path("~/other") }),
    ];
    const starts = yards.map(() => 0);
    for (const [index, yard] of yards.entries()) {
      yard.on("state", ({ state }) => state === "connected" && starts[index]++);
      await yard.connection("s").connect();
    }
    await yards[0].reconnect("s", { everywhere: true });
    await expect.poll(() => starts).toEqual([2, 2, 1]);
    await Promise.all(yards.map((yard) => yard.reload()));
    expect([starts, yards.map((yard) => yard.connection("s").state)]).toEqual([
      [2, 2, 1],
      Array(3).fill("connected"),
    ]);
  });
});

test("an unknown name gets a suggestion, and a failed server's name gets its failure", async () => {
  const yard = await yardOf(sandbox(), { s: (await mockHttp()).entry, bad: { command: "no-such-program" } });
  await expect(yard.callTool("mcp__s__eho")).rejects.toMatchObject({
    code: "TOOL_UNKNOWN",
    hint: 'Did you mean "mcp__s__echo"?',
  });
  expect(yard.connection("bad").state).toBe("idle");
  await expect(yard.callTool("mcp__bad__x")).rejects.toMatchObject({ code: "COMMAND_NOT_FOUND" });
});
