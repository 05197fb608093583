import { join } from "node:path";
import { type HostOptions, ownValue, replaceFile, resolveHost, updateFile, yardPaths } from "@mcpyard/core";
import * as z from "zod/mini";
import { remoteSchema, stdioSchema } from "../entry/schema.js";
import { parseDocument } from "../jsonc/document.js";
import { setKeys } from "../jsonc/edit.js";
import { callersSchema } from "../settings/callers.js";
import { described } from "../settings/described.js";
import { logSettingsSchema, policySchema } from "../settings/policy.js";
import { mcpSettingsSchema, profilesSchema } from "../settings/schema.js";
import { valueAt } from "../sources/server-map.js";
import { ENTRY_DESCRIPTIONS } from "./descriptions.js";

const SCHEMA_FILE = "config.schema.json";

/** The user config's JSON Schema (draft 7).  */
export function userConfigJsonSchema(): Record<string, unknown> {
  const entry = z.union([z.partial(stdioSchema, { type: true }), z.partial(remoteSchema, { type: true })]);
  const servers = z.record(z.string(), entry);
  const config = z.object({
    $schema: described(z.string(), "Where editors find this schema."),
    mcpServers: described(servers, "User scope: servers for every project, by name."),
    projects: described(
      z.record(
        z.string(),
        z.object({
          mcpServers: described(servers, "Servers for this project, by name."),
          policy: z.optional(policySchema()),
          callers: z.optional(callersSchema()),
        }),
      ),
      "Local scope: your own servers for one project, by the project's path.",
    ),
    mcpSyncFromClaude: described(
      z.boolean(),
      "Also use Claude Code's and Claude Desktop's servers. Default: true.",
    ),
    policy: z.optional(policySchema()),
    callers: z.optional(callersSchema()),
    log: described(logSettingsSchema(), "What the log of calls holds."),
    mcp: described(mcpSettingsSchema, "The built-in servers that a launched agent gets."),
    profiles: described(profilesSchema, "Named ways to launch an agent."),
  });
  const schema = z.toJSONSchema(config, {
    target: "draft-7",
    io: "input",
    override({ jsonSchema: { properties = {} }, path }) {
      if (!path.includes("mcpServers")) return;
      for (const [key, property] of Object.entries(properties)) {
        if (typeof property === "object")
          properties[key] = { description: ownValue(ENTRY_DESCRIPTIONS, key), ...property };
      }
    },
  });
  // The last two tell VS Code's JSON service what else the file may hold.
  return { title: "User config", ...schema, allowComments: true, allowTrailingCommas: true };
}

/** Saves a schema beside the user config, and points the config's `$schema` at it. Resolves to both files. */
export async function installJsonSchema(
  schema: object,
  options: HostOptions = {},
): Promise<{ schemaFile: string; configFile: string }> {
  const { configDir, configFile } = yardPaths(resolveHost(options));
  const schemaFile = join(configDir, SCHEMA_FILE);
  const $schema = `./${SCHEMA_FILE}`;
  await replaceFile(schemaFile, `${JSON.stringify(schema, null, 2)}\n`, { mode: 0o644 });
  await updateFile(configFile, (text = "") =>
    valueAt(parseDocument(text, configFile).value, ["$schema"]) === $schema
      ? text
      : setKeys(text, configFile, [], { $schema }),
  );
  return { schemaFile, configFile };
}
