import { forgetServer } from "@mcpyard/manage";
import { sharingBox } from "@mcpyard/testing/sharing";
import { everything, stub } from "@mcpyard/testing/upstreams";
import { yardOf } from "@mcpyard/testing/yards";
import { expect, test } from "vitest";

async function story(box) {
  const { stdout } = await box.run(["logs"]);
  const lines = [...stdout.matchAll(/^[\d:]{8} +s +(\w+) .*?(?:process (\d+).*)?$/gm)];
  return lines.flatMap(([, what, pid]) => (what === "ok" ? [] : [what, pid].join(" ").trim()));
}

test("the log tells a shared process's start from a join, and its stop from a crash", async () => {
  const box = sharingBox({ s: stub() });
  const first = await box.call("s pid");
  await box.call("s pid");
  const yard = await yardOf(box);
  await yard.callTool("mcp__s__pid");
  await box.run(["stop", "s"]);
  await expect.poll(() => yard.connection("s").state).not.toBe("connected");
  // With no caller connected, this time.
  const second = await box.call("s pid");
  await box.run(["stop"]);
  const third = await box.call("s pid");
  await box.run(["call", "s", "crash"]);

  expect((await story(box)).filter((line) => line !== "error")).toEqual([
    ...[`started ${first}`, `joined ${first}`, `joined ${first}`, `stopped ${first}`],
    ...[`started ${second}`, `stopped ${second}`],
    ...[`started ${third}`, `joined ${third}`, "died"],
  ]);
});

test("a host that logs nothing does not log a stop either", async () => {
  const box = sharingBox({ s: stub() });
  const yard = await yardOf(box, undefined, { log: { enabled: false } });
  await yard.callTool("mcp__s__pid");
  await yard.connection("s").reconnect();
  await yard.callTool("mcp__s__pid");
  await forgetServer("s", yard.options);
  expect(await story(box)).toEqual([]);
});

test("a tool that only a shared process lists is not logged as a change", async () => {
  const box = sharingBox({ s: everything() });
  for (const command of ["unshare", "share", "unshare"]) {
    await box.run([command, "s"]);
    await box.call("s echo message=hi");
    const { stdout } = await box.run(["tools", "s"]);
    expect(stdout.includes("trigger-sampling-request")).toBe(command === "share");
  }
  expect((await box.run(["logs", "--json"])).stdout).not.toContain('"event":"change"');
});
