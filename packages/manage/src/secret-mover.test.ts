import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { resolveServer } from "@mcpyard/config";
import { sandbox } from "@mcpyard/testing";
import { loadServers } from "@mcpyard/trust";
import { expect, test } from "vitest";
import { saveServer } from "./index.js";

function withDotfiles() {
  const box = sandbox();
  for (const folder of [box.path("~/dotfiles/.git"), dirname(box.userConfig)])
    mkdirSync(folder, { recursive: true });
  symlinkSync(box.write("~/dotfiles/config.json", "{}"), box.userConfig);
  return box;
}

test.each([
  ["a variable", { args: ["-c", "printenv API_KEY"], env: { API_KEY: "marker-1" } }],
  ["a script", { args: ["-c", "API_KEY=marker-1 printenv API_KEY"] }],
  [
    "a script with the shell's own variables",
    { args: ["-c", "N=API_KEY; API_KEY='marker-1' printenv $${N}"] },
  ],
])("a config in a repository does not get the secret of %s, and the server does", async (_, entry) => {
  const box = withDotfiles();
  await saveServer("db", { command: "sh", ...entry }, { ...box.host, scope: "local" });
  expect(box.read("~/dotfiles/config.json")).not.toContain("marker");
  const { definition, env } = await resolveServer(loadServers(box.host).approved[0], box.host);
  expect(execFileSync(definition.command, definition.args, { env, encoding: "utf8" })).toBe("marker-1\n");
});

test("a secret that cannot be stored apart is refused there", async () => {
  const box = withDotfiles();
  const entry = { url: "https://a.test", headersHelper: "sign --token marker-1" };
  await expect(saveServer("db", entry, { ...box.host, scope: "user" })).rejects.toMatchObject({
    code: "SECRET_IN_PROJECT",
  });
  expect(box.read("~/dotfiles/config.json")).toBe("{}");
});
