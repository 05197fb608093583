// A harness whose agents are scripted, for tests.
import { createHarnessServer } from "@mcpyard/server-harness";
import { onTestFinished } from "vitest";
import { sandbox } from "./index.mjs";
import { connectClient } from "./mcp-clients.mjs";
import { scriptedProfile } from "./scripted.mjs";

/** Adds `use(tool, input)` to a client: the structured result, or `{ refusal }`, with `isError` if it is one. */
export function withUse(connection) {
  async function use(tool, input, options) {
    const { isError, structuredContent, content } = await connection.call(tool, input, options);
    return { ...(isError && { isError }), ...(structuredContent ?? { refusal: content[0].text }) };
  }
  return {
    ...connection,
    use,
    spawn: (prompt, more) => use("spawn", { profile: "worker", prompt, ...more }),
  };
}

/** A harness in this process that reads `config` from a sandbox, and a client of it. */
export async function openHarness({ config = {}, kind = "SDK 2.x, 2025", env, ...options } = {}) {
  const box = sandbox();
  box.write(box.userConfig, { profiles: [scriptedProfile()], ...config });
  const host = { ...box.host, env: { ...box.env, ...env } };
  const server = createHarnessServer({ ...host, mcpyardCommand: ["mcpyard"], ...options });
  onTestFinished(() => server.close());
  return { box, server, ...withUse(await connectClient(kind, server)) };
}
