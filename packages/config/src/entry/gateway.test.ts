import { expect, test } from "vitest";
import { parseEntry, runsGateway } from "../index.js";

test.each([
  [["mcpyard", "gateway"], true],
  [["npx", "-y", "mcpyard@latest", "mcp", "gateway"], true],
  [["node", "C:\\Program Files\\mcpyard\\dist\\mcpyard.cjs", "--mcp-config", "more.json", "gateway"], true],
  [["sh", "-c", "cd ~/src/mcpyard && exec 'mcpyard' gateway"], true],
  [["mcpyard", "gateway", "--strict-mcp-config", "--mcp-config", "other.json"], false],
  [["mcpyard", "skills", "gateway"], false],
  [["docker", "mcp", "gateway", "run"], false],
])("%j runs our gateway on the same config: %s", (command, expected) => {
  expect(runsGateway(parseEntry({ command }).definition)).toBe(expected);
});
