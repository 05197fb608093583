import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { resolveServer } from "@mcpyard/config";
import { planMigration, undoMigration } from "@mcpyard/exchange";
import { sandbox } from "@mcpyard/testing";
import { loadServers } from "@mcpyard/trust";
import { expect, test } from "vitest";

const FILE = "~/.cursor/mcp.json";
const TEXT = '{"mcpServers": {"db": {"command": "db", /* mine */ "env": {"API_KEY": "marker-1"}}}}';

test.each(["--yes", "--undo"])(
  "SIGKILL at any step of `migrate %s` leaves a working server and a way back",
  async (flag) => {
    const [box, backup] = [sandbox(), sandbox().path("backup")];
    box.write(FILE, TEXT);
    if (flag === "--undo") await box.run(["migrate", "--yes"]);
    cpSync(box.root, backup, { recursive: true });
    async function expectOneWorkingServer() {
      const { approved, problems } = loadServers(box.host);
      expect([approved.map(({ name }) => name), problems]).toEqual([["db"], []]);
      expect((await resolveServer(approved[0], box.host)).env.API_KEY).toBe("marker-1");
    }

    // One write takes more than three steps, so every state of the files is met.
    let step = 1;
    for (; ; step += 3) {
      rmSync(box.root, { recursive: true });
      cpSync(backup, box.root, { recursive: true });
      const env = {
        KILL_AT_STEP: `${step}`,
        NODE_OPTIONS: `--require ${join(import.meta.dirname, "kill-at-step.cjs")}`,
      };
      if ((await box.run(["migrate", flag], { env })).signal !== "SIGKILL") break;
      if (box.read(FILE) !== TEXT) await expectOneWorkingServer();
      // A lock that was made and not yet claimed looks like Claude Code's, and takes ten seconds to expire.
      rmSync(box.path(`${FILE}.lock`), { recursive: true, force: true });
      if (flag === "--yes") {
        for (const plan of (await planMigration(box.host)).plans)
          expect(await plan.apply()).toEqual({ problems: [] });
        expect(box.read(FILE), `step ${step}`).not.toContain("marker");
        await expectOneWorkingServer();
      }
      expect((await undoMigration(box.host)).problems).toEqual([]);
      expect(box.read(FILE), `step ${step}`).toBe(TEXT);
    }
    expect(step).toBeGreaterThan(10);
  },
  300_000,
);
