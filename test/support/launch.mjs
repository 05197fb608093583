// A planned launch with its command line, for tests of the launcher.
import { planLaunch } from "@mcpyard/launcher";
import { parse as parseToml } from "smol-toml";
import { mergeTables } from "../../packages/launcher/src/adapters/fields.ts";
import { invocationOf } from "../../packages/launcher/src/invocation.ts";
import { sandbox } from "./index.mjs";

/** Plans the profile `p`. `files` and `env` set the scene, and `options` and `choices` go to `planLaunch`. */
export async function launch({
  provider = "claude-code",
  profile,
  files = {},
  env,
  options,
  choices,
  ...config
} = {}) {
  const box = sandbox();
  box.write(box.userConfig, { profiles: [{ id: "p", provider, ...profile }], ...config });
  for (const [name, content] of Object.entries(files)) box.write(name, content);
  const host = { ...box.host, env: { ...box.env, ...env } };
  const plan = await planLaunch("p", { ...host, mcpyardCommand: ["mcpyard"], ...options }, choices);
  const invocation = invocationOf(plan);
  return {
    ...invocation,
    box,
    plan,
    names: plan.servers.map(({ name }) => name),
    server: (name) => plan.servers.find((each) => each.name === name),
    warned: invocation.warnings.join("\n"),
  };
}

/** What Codex makes of the overrides in a command line. */
export const codexConfig = ({ args }) =>
  mergeTables(...args.filter((_, index) => args[index - 1] === "-c").map((arg) => parseToml(arg)));
