import * as z from "zod/mini";
import { policySchema } from "./policy.js";

// Each `error` finishes the sentence `"<key>" must be …`.
const text = z.string({ error: "text" });
const flag = z.boolean({ error: "true or false" });
const listOf = <T extends z.ZodMiniType>(item: T) => z.array(item, { error: 'a list, such as ["a", "b"]' });
const matching = (pattern: RegExp, error: string) => z.string({ error }).check(z.regex(pattern, error));
const count = z.int({ error: "a whole number" }).check(z.gte(1, "at least 1"));
const block = <T extends z.core.$ZodLooseShape>(shape: T) => z.strictObject(shape, { error: "an object" });
const key = <T extends z.ZodMiniType>(schema: T, description: string) =>
  z.optional(schema).check(z.describe(description));

/** A model, effort or mode. It reaches command lines and config text, so it can be neither a flag nor a placeholder. */
export const choiceSchema = matching(
  /^\w[\w.:/@+[\] -]{0,255}$/,
  "a plain name, such as opus or openai/gpt-5",
);

/** Where skills are looked for, beside the user config, unless `mcp.skills.dirs` is set. */
export const DEFAULT_SKILLS_FOLDER = "skills";

const inTree = {
  enabled: key(flag, "Whether the launcher injects this server."),
  name: key(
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
        include: key(listOf(text), "Globs of the only slugs to serve."),
        ignore: key(listOf(text), "Globs of files to leave out."),
        watch: key(flag, "Whether to follow changes. Default: true."),
      }),
    ],
    { error: 'a path, or an object with "dir" and optionally "include", "ignore" and "watch"' },
  ),
);

/** The `mcp` block of the user config or of a profile. */
export const mcpSettingsSchema = block({
  enabled: key(flag, "False starts agents with no servers injected."),
  transport: key(
    z.enum(["http", "stdio"], { error: '"http" or "stdio"' }),
    "How the agent reaches its servers: on a loopback port of the launcher (default), or as a process each.",
  ),
  skills: key(
    block({
      ...inTree,
      dirs: key(folders, "Folders of skills. Default: skills/ beside the config."),
      promptDirs: key(folders, "Folders of Markdown prompts."),
    }),
    "The skills server, injected when there are skills.",
  ),
  serve: key(block(inTree), "The general tools, injected by default."),
  gateway: key(
    block({
      ...inTree,
      defer: key(flag, "List only alwaysLoad tools, and let the agent search for the rest."),
    }),
    "The gateway to the configured servers. When it is off, the agent starts them itself.",
  ),
  passthrough: key(
    block({
      ...inTree,
      tools: key(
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
  harness: key(
    block({
      ...inTree,
      maxSessions: key(count, "Finished sessions to keep. Default: 64."),
      maxLiveSessions: key(count, "Agents that may run at once. Default: 8."),
      maxDepth: key(count, "How deep agents may start agents. Default: 1."),
      includeProfiles: key(listOf(text), "Globs of the only profiles to offer."),
      excludeProfiles: key(listOf(text), "Globs of profiles to withhold."),
      notifyOnComplete: key(flag, "Send a channel notification when a turn ends. Default: true."),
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
  description: key(text, "What it is for. The harness shows this to its callers."),
  command: key(matching(/\S/, "a program"), "The program. Default: the provider's own."),
  args: key(listOf(text), "Arguments that come before the launcher's own."),
  env: key(
    z.record(z.string(), text, { error: 'an object, such as {"NAME": "value"}' }),
    "Variables to add. Values may refer to ${VAR}.",
  ),
  cwd: key(text, "Where it runs. Default: the working folder."),
  model: key(choiceSchema, "The model, as the agent names it."),
  effort: key(choiceSchema, "The reasoning effort, as the agent names it."),
  mode: key(choiceSchema, "Claude Code's permission mode, Codex's sandbox mode or opencode's agent."),
  servers: key(listOf(text), "The only servers that the agent gets, by name or pattern. Default: all."),
  policy: key(policySchema(), "Rules for this profile's agent. They can only tighten the others."),
  allowTools: key(
    listOf(matching(/^[\w*-]+$/, "<server>__<tool>, of letters, digits, _, - and *")),
    "MCP tools to approve in advance, as globs of <server>__<tool>.",
  ),
  mcp: key(mcpSettingsSchema, "Laid over the config's own mcp block, key by key."),
  harness: key(
    block({
      enabled: key(flag, "Whether the harness may run this profile."),
      allowArgs: key(flag, "Whether a caller may add arguments, which can undo every other limit."),
      allowModes: key(listOf(choiceSchema), "Other modes that a caller may choose."),
      allowFolders: key(listOf(text), "Other folders that a caller's cwd and file may lie in."),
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
