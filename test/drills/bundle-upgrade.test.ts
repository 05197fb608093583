import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { resolveServer } from "@mcpyard/config";
import { planBundle } from "@mcpyard/mcpb";
import { sandbox } from "@mcpyard/testing";
import { loadServers, requireApproved } from "@mcpyard/trust";
import { expect, test } from "vitest";
import { notesBundle } from "../stored/notes-bundle.mjs";

test("SIGKILL at any step of a bundle's upgrade loses no data or secret, and a second try finishes it", async () => {
  const [box, backup] = [sandbox(), sandbox().path("backup")];
  const install = async (file, key) => (await planBundle(file, { ...box.host, settings: { key } })).install();
  await install(box.write("1.mcpb", await notesBundle("1.0.0")), "CANARY-old");
  const upgrade = box.write("2.mcpb", await notesBundle("2.0.0"));
  const start = () => resolveServer(requireApproved(loadServers(box.host), "notes"), box.host);
  const { cwd } = await start();
  box.write(`${cwd}/lib/memory.jsonl`, "my notes");
  cpSync(box.root, backup, { recursive: true });

  let step = 1;
  for (; ; step++) {
    rmSync(box.root, { recursive: true });
    cpSync(backup, box.root, { recursive: true });
    const env = {
      KILL_AT_STEP: `${step}`,
      NODE_OPTIONS: `--require ${join(import.meta.dirname, "kill-at-step.cjs")}`,
    };
    const { signal } = await box.run(["add-mcpb", upgrade, "--set", "key=CANARY-new"], { env });
    expect((await start()).env.KEY, `step ${step}`).toMatch(/^CANARY-(old|new)$/);
    expect(box.read(`${cwd}/lib/version.txt`)).toMatch(/^[12]\.0\.0$/);

    await install(upgrade, "CANARY-new");
    const files = ["lib/memory.jsonl", "lib/version.txt"].map((path) => box.read(`${cwd}/${path}`));
    expect([(await start()).env.KEY, ...files], `step ${step}`).toEqual(["CANARY-new", "my notes", "2.0.0"]);
    expect(box.read("~/.local/state/mcpyard/credentials.json").match(/CANARY/g)).toHaveLength(1);
    if (signal !== "SIGKILL") break;
  }
  expect(step).toBeGreaterThan(10);
});
