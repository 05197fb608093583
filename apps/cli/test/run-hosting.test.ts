// `run` serves the bridges itself, so their servers must end with it.
import { execFileSync } from "node:child_process";
import { isRunning, sandbox } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { stub, textOf } from "@mcpyard/testing/upstreams";
import { expect, test } from "vitest";

test.each(["the agent's exit", "SIGTERM", "SIGKILL"])(
  "a server is a child of run, and ends after %s",
  async (ending) => {
    const box = sandbox();
    const args = ["-c", 'echo "$OPENCODE_CONFIG_CONTENT"; read line'];
    const profiles = [{ id: "sh", provider: "opencode", command: "/bin/sh", args }];
    box.write(box.userConfig, { mcpServers: { db: stub({ stubborn: true }) }, profiles });
    const { child, output, done } = box.start(["run"]);
    await expect.poll(() => output.stdout).toContain("\n");
    const { url, headers } = JSON.parse(output.stdout).mcp.db;
    const pid = textOf(await (await connectClient("SDK 1.x", url, { headers })).call("pid"));
    expect(execFileSync("ps", ["-o", "ppid=", "-p", pid], { encoding: "utf8" }).trim()).toBe(`${child.pid}`);

    if (ending.startsWith("SIG")) child.kill(ending);
    else child.stdin.end("\n");
    expect((await done).stderr).toBe("");
    await expect.poll(() => isRunning(pid)).toBe(false);
  },
);
