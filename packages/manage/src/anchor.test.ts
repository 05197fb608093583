import { resolve } from "node:path";
import { loadConfig, resolveServer } from "@mcpyard/config";
import { sandbox } from "@mcpyard/testing";
import { approveServer, loadServers, requireApproved, reviewServer } from "@mcpyard/trust";
import { describe, expect, test } from "vitest";
import { saveServer } from "./index.js";

describe.each(["local", "project", "user"])("in %s scope", (scope) => {
  test.each([".", "./new.db", "../other", "notes", "new.sqlite", "--root=."])(
    "%s keeps its meaning",
    async (word) => {
      const box = sandbox();
      box.write("docs/notes/a", "");
      await saveServer("fs", { command: "x", args: [word] }, { ...box.host, cwd: box.path("docs"), scope });
      if (scope === "project") await approveServer("fs", reviewServer("fs", box.host).digest, box.host);
      const { cwd, definition } = await resolveServer(requireApproved(loadServers(box.host), "fs"), box.host);
      const path = (arg) => arg.replace("--root=", "");
      expect(resolve(cwd, path(definition.args[0]))).toBe(resolve(box.path("docs"), path(word)));
      if (scope === "project") expect(box.read(".mcp.json")).not.toContain(box.root);
    },
  );

  test("an entry with no relative path is not tied to a folder", async () => {
    const box = sandbox();
    box.write("docs/a", "");
    const entry = { command: "npx", args: ["-y", "@scope/server@1.2", "https://h.invalid/a.json", "/tmp"] };
    await saveServer("fs", entry, { ...box.host, cwd: box.path("docs"), scope });
    expect(loadConfig(box.host).entries[0].definition).toEqual({ type: "stdio", ...entry, env: {} });
  });
});
