import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { repoRoot, sandbox } from "@mcpyard/testing";
import { bundleOf } from "@mcpyard/testing/bundles";

export const STATE = "~/.local/state/mcpyard";

/** A home that has been in use: every kind of stored file already holds something. `commands` are then run in it. */
export async function livedInHome(commands = []) {
  const box = sandbox();
  const fs = { command: join(repoRoot, "node_modules/.bin/mcp-server-filesystem"), args: ["."] };
  box.write("a.txt", "still here");
  box.write("server.mcpb", await bundleOf());
  box.write(
    box.userConfig,
    `// mine\n${JSON.stringify({ mcpServers: { fs, off: { command: "x" }, api: { url: "http://127.0.0.1:1/mcp", oauth: { clientId: "id" } } } })}`,
  );
  box.write(".mcp.json", { mcpServers: { approved: fs, waiting: { command: "x" } } });
  box.write("~/.claude.json", { mcpServers: { synced: { command: "x", disabled: true } } });
  box.write("~/.cursor/mcp.json", { mcpServers: { theirs: { command: "x" } } });
  box.write(`${STATE}/credentials.json`, { version: 1, secrets: { kept: "kept" } }, { mode: 0o600 });
  box.write(
    `${STATE}/tokens.json`,
    { version: 1, tokens: [{ name: "old", sha256: "0", created: "" }] },
    { mode: 0o600 },
  );
  for (const command of ["approve approved --yes", "disable off", ...commands])
    await box.run(command.split(" "), { input: "value" });
  return box;
}

export const WRITES = [
  "add new -- x",
  "add -s project new -- x",
  "add new http://127.0.0.1:1/other --client-id id --client-secret",
  "remove approved",
  "approve waiting --yes",
  "reject waiting",
  "disable fs",
  "reset-project-choices",
  "sync",
  "import cursor",
  "export cursor --gateway --write",
  "add-mcpb server.mcpb",
  "deny fs write_file",
  "config set mcp.gateway.defer true",
  "token add new",
];

/** These write by the same steps, to the other stored files. Each is given with what it needs done first. */
export const MORE_WRITES = {
  "token remove old": [],
  "secret set NEW": [],
  "secret remove OLD": ["secret set OLD"],
  "pin fs": [],
  "unpin approved": ["pin approved"],
  "reconnect fs": [],
};

export const WRITE_ENV = { MCPYARD_CLIENT_SECRET: "a client secret", MCPYARD_NO_CODE_CACHE: "1" };

/** The text of every file below `root`, by path. */
export function filesBelow(root) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => statSync(join(root, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), "latin1")]));
}
