import { expect, test } from "vitest";
import { AGENTS, agentLab, OWN_VERDICTS, observe, setUpOwnFiles } from "./support/index.mjs";

const USER_FILES = {
  claude: "~/.claude.json",
  codex: "~/.codex/config.toml",
  opencode: "~/.config/opencode/opencode.json",
};

test.each(AGENTS)(
  "after migrate, %s offers the same tools and gives each call the same verdict",
  async (agent) => {
    const lab = await agentLab();
    await setUpOwnFiles(lab, agent);
    const plain = await observe(lab, agent);
    expect(plain.verdicts).toEqual(OWN_VERDICTS);
    const before = lab.read(USER_FILES[agent]);

    const migration = await lab.run(["migrate", "--yes"]);
    expect(migration, migration.stderr).toMatchObject({ code: 0 });
    expect(lab.read(USER_FILES[agent])).toContain("--no-prefix");
    const { tools, verdicts } = await observe(lab, agent);
    expect({ tools, verdicts }).toEqual({ tools: plain.tools, verdicts: plain.verdicts });

    // The agent has run since, and may have rewritten the rest of its file.
    expect(await lab.run(["migrate", "--undo"])).toMatchObject({ code: 0 });
    const ownPart = (text) => (agent === "claude" ? JSON.stringify(JSON.parse(text).mcpServers) : text);
    expect(ownPart(lab.read(USER_FILES[agent]))).toBe(ownPart(before));
  },
);
