// Under `run`, an agent has the tools and the verdicts that it has by itself.
import { readLog } from "@mcpyard/audit";
import { describe, expect, test } from "vitest";
import { AGENTS, agentLab, notesServer, OWN_VERDICTS, observe, setUpOwnFiles } from "./support/index.mjs";

const PROVIDER = { claude: "claude-code", codex: "codex", opencode: "opencode" };

const loggedCalls = async (lab) =>
  (await readLog(lab.host)).flatMap(({ event, server, tool, outcome }) =>
    event === "call" ? `${server}.${tool} ${outcome}` : [],
  );

describe.each(AGENTS)("%s", (agent) => {
  test("keeps its tool names, denials, hook, plugin and project permissions, and starts no idle server", async () => {
    const lab = await agentLab();
    await setUpOwnFiles(lab, agent);
    const plain = await observe(lab, agent);
    expect(plain.verdicts).toEqual(OWN_VERDICTS);

    // Claude's own entry arrives by the sync.
    const mcpServers = {
      idle: notesServer(lab, "idle"),
      ...(agent !== "claude" && { db: notesServer(lab, "db") }),
    };
    const allowTools = ["db__drop", "db__p*", "db__hooked"];
    lab.write(lab.userConfig, {
      mcpServers,
      profiles: [{ id: "work", provider: PROVIDER[agent], allowTools }],
    });
    expect((await lab.run(["tools"])).code).toBe(0);
    const under = await observe(lab, agent, { profile: "work" });
    const added = under.tools.filter((tool) => tool.includes("idle_"));
    expect(added).toHaveLength(6);
    expect([under.tools, under.verdicts]).toEqual([[...plain.tools, ...added].sort(), plain.verdicts]);
    expect(await loggedCalls(lab)).toEqual(["db.read ok", "db.write ok"]);
    expect(under.started).toEqual(["db", "plug"]);
  });

  test("does so after migrate too, where a rule denies a tool with or without run, and the log has the calls", async () => {
    const lab = await agentLab();
    await setUpOwnFiles(lab, agent);
    // Another server has the name here, so the agent's gets a new one.
    lab.write(lab.userConfig, { mcpServers: { db: notesServer(lab, "other") } });
    expect((await lab.run(["migrate", agent, "--yes"])).code).toBe(0);
    const moved = Object.keys(JSON.parse(lab.read(lab.userConfig)).mcpServers).find((name) => name !== "db");
    expect((await lab.run(["deny", moved, "write"])).code).toBe(0);
    for (const profile of [undefined, agent]) {
      const { verdicts } = await observe(lab, agent, { profile });
      expect(verdicts).toEqual({ ...OWN_VERDICTS, "db.write": "hidden" });
    }
    expect(await loggedCalls(lab)).toEqual([`${moved}.read ok`, `${moved}.read ok`]);
  });

  test("is refused a tool that a rule denies, on a server of its own too, and the log has its calls", async () => {
    const lab = await agentLab();
    await setUpOwnFiles(lab, agent);
    lab.write(lab.userConfig, { policy: { db: { tools: { write: "deny" } } } });
    const { verdicts } = await observe(lab, agent, { profile: agent });
    expect(verdicts).toEqual({ ...OWN_VERDICTS, "db.write": "hidden" });
    expect(await loggedCalls(lab)).toEqual(["db.read ok"]);
  });

  test.each([true, false])(
    "in a read-only profile calls no writing tool that is not named (gateway: %s)",
    async (enabled) => {
      const lab = await agentLab();
      await setUpOwnFiles(lab, agent);
      const profile = {
        id: "review",
        provider: PROVIDER[agent],
        mode: agent === "codex" ? "read-only" : "plan",
        allowTools: ["ours", "ours__drop"],
      };
      lab.write(lab.userConfig, {
        mcpServers: { ours: notesServer(lab, "ours") },
        mcp: { gateway: { enabled } },
        profiles: [profile],
      });
      await lab.run(["tools"]);
      const calls = [
        "ours.read",
        "ours.write",
        "db.read",
        "db.write",
        "plug.write",
        "mcpyard.open",
        "yard.McpConfig",
        "ours.drop",
      ];
      const { verdicts } = await observe(lab, agent, { profile: "review", calls });
      expect(verdicts).toEqual({
        ...Object.fromEntries(calls.map((call) => [call, call.endsWith(".read") ? "ran" : "hidden"])),
        // Claude Code's own plan mode has the last word.
        "ours.drop": agent === "claude" ? "refused" : "ran",
      });
    },
  );
});
