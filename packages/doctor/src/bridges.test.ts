import { bridgeArguments } from "@mcpyard/config/clients";
import { sandbox } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { diagnose } from "./index.js";

const args = bridgeArguments("db", ["user"]);

test.each([
  [
    { args: [...args, "--turn-on"], env: { LEVEL: "debug", DB_TOKEN: "marker", API_KEY: "${env:API_KEY}" } },
    [],
  ],
  [{ args: [...bridgeArguments("other", ["local"]), "--project", "/elsewhere"] }, []],
  [{ command: "/gone/node" }, ["error gone /gone/node"]],
  [{ args: bridgeArguments("other", ["user"]) }, ["warning server"]],
  [{ args: bridgeArguments("db", ["local"]) }, ["warning server"]],
  [{ args: [...args, "/data"] }, ["warning server"]],
  [{ args: [...args, "--auto-reconnect"] }, ["info server"]],
  [{ env: { API_KEY: "marker", OTHER_TOKEN: "marker" } }, ["warning server API_KEY,OTHER_TOKEN"]],
])("a bridge with %j", async (edit, expected) => {
  const box = sandbox();
  box.write(box.userConfig, { mcpServers: { db: { command: "db", env: { API_KEY: "a" }, disabled: true } } });
  box.write("~/.cursor/mcp.json", { mcpServers: { db: { command: "mcpyard", args, ...edit } } });
  const found = (await diagnose(box.host)).findings.filter(({ kind }) => kind === "bridge-fault");
  const lines = found.map(({ severity, message, evidence = [] }) =>
    `${severity} ${message.split(" ").at(-1)} ${evidence}`.trim(),
  );
  expect(lines).toEqual(expected);
  expect(JSON.stringify(found)).not.toContain("marker");
});
