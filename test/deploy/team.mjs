import { join } from "node:path";
import { repoRoot } from "@mcpyard/testing";

/** The entry of test/support/team-server.mjs. */
export const teamServer = (...args) => ({
  command: process.execPath,
  args: [join(repoRoot, "test/support/team-server.mjs"), ...args],
});

export const bearing = (token) => ({ headers: { authorization: `Bearer ${token}` } });

export const addToken = async (box, name) => (await box.run(["token", "add", name])).stdout.trim();

/** The log's calls, as a user reads them. */
export async function loggedCalls(box) {
  const lines = (await box.run(["logs", "--json"])).stdout.trim().split("\n");
  return lines.map((line) => JSON.parse(line)).filter(({ event }) => event === "call");
}
