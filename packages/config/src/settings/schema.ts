import * as z from "zod/mini";
import { described } from "./described.js";
import { policySchema } from "./policy.js";

// Each `error` finishes the sentence `"<key>" must be …`.
const text = z.string({ error: "text" });
const flag = z.boolean({ error: "true or false" });
const listOf = <T extends z.ZodMiniType>(item: T) => z.array(item, { error: 'a list, such as ["a", "b"]' });
const matching = (pattern: RegExp, error: string) => z.string({ error }).check(z.regex(pattern, error));
const count = z.int({ error: "a whole number" }).check(z.gte(1, "at least 1"));
const block = <T extends z.core.$ZodLooseShape>(shape: T) => z.strictObject(shape, { error: "an object" });

/** A model, effort or mode. It reaches command lines and config text, so it can be neither a flag nor a placeholder. */
export const choiceSchema = matching(
  /^\w[\w.:/@+[\] -]{0,255}$/,
  "a plain name, such as opus or openai/gpt-5",
);

/** Where skills are looked for, beside the user config, unless `mcp.skills.dirs` is set. */
export const DEFAULT_SKILLS_FOLDER = "skills";

const inTree = {
  enabled: described(flag, "Whether the launcher injects this server."),
  name: described(
    matching(/^[A-Za-z0-9]+([_-][A-Za-z0-9]+)*$/, "letters and digits, joined by single - or _"),
    "The name that the agent knows it by.",
  ),
};

const folders = listOf(
  z.union(
    [
      text,
      block({
        dir: text.check(z.describe("The folder.")),
        include: described(listOf(text), "Globs of the only slugs to serve."),
        ignore: described(listOf(text), "Globs of files to leave out."),
        watch: described(flag, "Whether to follow changes. Default: true."),
      }),
    ],
    { error: 'a path, or an object with "dir" and optionally "include", "ignore" and "watch"' },
  ),
);

/** The `mcp` block of the user config or of a profile. */
export const mcpSettingsSchema = block({
  enabled: described(flag, "False starts agents with no servers injected."),
  transport: described(
    z.enum(["http", "stdio"], { error: '"http" or "stdio"' }),
    "How the agent reaches its servers: on a loopback port of the launcher (default), or as a process each.",
  ),
  skills: described(
    block({
      ...inTree,
      dirs: described(folders, "Folders of skills. Default: skills/ beside the config."),
      promptDirs: described(folders, "Folders of Markdown prompts."),
    }),
    "The skills server, injected when there are skills.",
  ),
  serve: described(block(inTree), "The general tools, injected by default."),
  gateway: described(
    block({
      ...inTree,
      defer: described(flag, "List only alwaysLoad tools, and let the agent search for the rest."),
    }),
    "The gateway to the configured servers. When it is off, the agent starts them itself.",
  ),
  passthrough: described(
    block({
      ...inTree,
      tools: described(
        listOf(
          z.looseObject(
            {
              name: text.check(z.describe("The tool's name.")),
              url: text.check(z.describe("Where its request goes.")),
            },
            { error: "an object" },
          ),
        ),
        "Tools, as the passthrough server takes them.",
      ),
    }),
    "HTTP requests as tools. Off by default.",
  ),
  harness: described(
    block({
      ...inTree,
      maxSessions: described(count, "Finished sessions to keep. Default: 64."),
      maxLiveSessions: described(count, "Agents that may run at once. Default: 8."),
      maxDepth: described(count, "How deep agents may start agents. Default: 1."),
      includeProfiles: described(listOf(text), "Globs of the only profiles to offer."),
      excludeProfiles: described(listOf(text), "Globs of profiles to withhold."),
      notifyOnComplete: described(flag, "Send a channel notification when a turn ends. Default: true."),
    }),
    "Lets the agent run other agents. Off by default.",
  ),
});

/** One item of the user config's `profiles`. */
export const profileSchema = block({
  id: matching(/^\w[\w./-]*$/, "a name of letters, digits, _, -, . and /").check(
    z.describe("The profile's name."),
  ),
  provider: z.string({ error: "claude-code, codex or opencode" }).register(z.globalRegistry, {
    description: "The agent that it starts.",
    examples: ["claude-code", "codex", "opencode"],
  }),
  description: described(text, "What it is for. The harness shows this to its callers."),
  command: described(matching(/\S/, "a program"), "The program. Default: the provider's own."),
  args: described(listOf(text), "Arguments that come before the launcher's own."),
  env: described(
    z.record(z.string(), text, { error: 'an object, such as {"NAME": "value"}' }),
    "Variables to add. Values may refer to ${VAR}.",
  ),
  cwd: described(text, "Where it runs. Default: the working folder."),
  model: described(choiceSchema, "The model, as the agent names it."),
  effort: described(choiceSchema, "The reasoning effort, as the agent names it."),
  mode: described(choiceSchema, "Claude Code's permission mode, Codex's sandbox mode or opencode's agent."),
  servers: described(listOf(text), "The only servers that the agent gets, by name or pattern. Default: all."),
  policy: described(policySchema(), "Rules for this profile's agent. They can only tighten the others."),
  allowTools: described(
    listOf(matching(/^[\w*-]+$/, "<server>__<tool>, of letters, digits, _, - and *")),
    "MCP tools to approve in advance, as globs of <server>__<tool>.",
  ),
  mcp: described(mcpSettingsSchema, "Laid over the config's own mcp block, key by key."),
  harness: described(
    block({
      enabled: described(flag, "Whether the harness may run this profile."),
      allowArgs: described(flag, "Whether a caller may add arguments, which can undo every other limit."),
      allowModes: described(listOf(choiceSchema), "Other modes that a caller may choose."),
      allowFolders: described(listOf(text), "Other folders that a caller's cwd and file may lie in."),
    }),
    "What the harness may do with this profile.",
  ),
});

/** The user config's `profiles`. */
export const profilesSchema = z.array(profileSchema, { error: "a list of profiles" });

/** The user config's `mcp`: the built-in servers that a launch gets. */
export type McpSettings = z.infer<typeof mcpSettingsSchema>;

/** A named way to launch an agent. */
export type Profile = z.infer<typeof profileSchema>;

/** The limits and profiles of the harness server. */
export type HarnessSettings = Omit<NonNullable<McpSettings["harness"]>, "enabled" | "name">;
