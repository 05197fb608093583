// Profiles and prompts for scripted-agent.mjs.
import { fileURLToPath } from "node:url";

const agent = fileURLToPath(new URL("scripted-agent.mjs", import.meta.url));

export function scriptedProfile(id = "worker", more = {}) {
  const harness = { enabled: true, ...more.harness };
  return { id, provider: "claude-code", command: process.execPath, args: [agent], ...more, harness };
}

/** A prompt of steps, each a name or `{ name: value }`. It starts by naming its conversation. */
export const script = (...steps) => JSON.stringify(["init", ...steps]);
