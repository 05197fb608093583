import { didYouMean, isRecord, resolveHost, YardError, yardPaths } from "@mcpyard/core";
import type { JsonDocument } from "../jsonc/document.js";
import type { ReadOptions } from "../options.js";
import { formatProblem, type Problem, problemFrom } from "../problem.js";

import { checkSetting, problemAt, withPlainTypes } from "./check.js";
import { readSettingsDocument } from "./document.js";
import { type McpSettings, mcpSettingsSchema, type Profile, profileSchema } from "./schema.js";

/** Whose settings to read, and those that the host gives itself. */
export interface UserSettingsOptions extends ReadOptions {
  /** Used instead of the config's. With them, no settings are read from a file. */
  profiles?: readonly Profile[];
  /** Used instead of the config's `mcp` block. */
  mcp?: McpSettings;
  /** The agents that profiles may name. Each gets a built-in profile, named for its command. Default: any, and none. */
  agents?: readonly { readonly provider: string; readonly command: string }[];
}

/** A profile that can run, or what was written for one and why it cannot. */
export type ProfileStatus =
  | {
      readonly id: string;
      readonly builtIn: boolean;
      readonly profile: Profile;
      readonly problem?: undefined;
    }
  | { readonly id: string; readonly written: Readonly<Record<string, unknown>>; readonly problem: Problem };

/** The user config's `mcp` and `profiles`, and their problems. */
export interface UserSettings {
  readonly mcp: McpSettings;
  /** The configured profiles in order, then one for each agent whose name is still free. */
  readonly profiles: readonly ProfileStatus[];
  /** Everything that is wrong, with its line. */
  readonly problems: readonly Problem[];
  /** The problem that stops every launch, if there is one. Then `profiles` is empty. */
  readonly fatal?: Problem;
}

const isError = (problem: Problem) => problem.severity === "error";

/** Reads and checks the `mcp` block and `profiles`. It never throws: problems come as data. */
export function readUserSettings(options: UserSettingsOptions = {}): UserSettings {
  let document: JsonDocument;
  try {
    document = options.profiles
      ? { source: "options", value: {}, repeatedKeys: [], lineOf: () => undefined }
      : readSettingsDocument(options);
  } catch (error) {
    return unreadable(problemFrom(error, yardPaths(resolveHost(options)).configFile));
  }
  const { value: written = {}, source } = document;
  if (!isRecord(written))
    return unreadable({ severity: "error", source, line: 1, message: "must hold an object" });
  const mcp = withPlainTypes(mcpSettingsSchema, options.mcp ?? written.mcp ?? {});
  const items: unknown = options.profiles ?? written.profiles ?? [];
  const problems = [...repeatedKeys(document), ...checkSetting(document, ["mcp"], mcpSettingsSchema, mcp)];
  if (!Array.isArray(items)) problems.push(problemAt(document, ["profiles"], "must be a list of profiles"));
  const fatal = problems.find(isError);

  const { agents = [] } = options;
  const providers = agents.map(({ provider }) => provider);
  const profiles = new Map<string, ProfileStatus>();
  for (const [index, raw] of (Array.isArray(items) ? items : []).entries()) {
    const path = ["profiles", `${index}`];
    const item = withPlainTypes(profileSchema, raw);
    const found = checkSetting(document, path, profileSchema, item);
    const fields = isRecord(item) ? item : {};
    const id = typeof fields.id === "string" ? fields.id : path.join(".");
    if (profiles.has(id)) found.push(problemAt(document, [...path, "id"], "is that of an earlier profile"));
    if (typeof fields.provider === "string" && providers.length > 0 && !providers.includes(fields.provider)) {
      const says = `must be one of ${providers.join(", ")}`;
      found.push(problemAt(document, [...path, "provider"], says));
    }
    const problem = found.find(isError);
    profiles.set(id, problem ? { id, written: fields, problem } : { id, builtIn: false, profile: item });
    problems.push(...found);
  }
  if (fatal) return unreadable(fatal, problems);
  for (const { command: id, provider } of agents) {
    if (!profiles.has(id)) profiles.set(id, { id, builtIn: true, profile: { id, provider } });
  }
  return { mcp, profiles: [...profiles.values()], problems };
}

function unreadable(fatal: Problem, problems = [fatal]): UserSettings {
  return { mcp: {}, profiles: [], problems, fatal };
}

function repeatedKeys(document: JsonDocument): Problem[] {
  return document.repeatedKeys
    .filter(({ path }) => path[0] === "mcp" || path[0] === "profiles")
    .map(({ path, lines }) => problemAt(document, path, `is given twice, on lines ${lines.join(" and ")}`));
}

/** The error for a setting that stops a launch. */
export function settingsError(problem: Problem): YardError {
  return new YardError("CONFIG_INVALID", formatProblem(problem), { hint: "Correct it, then try again." });
}

/** Throws `PROFILE_UNKNOWN` or `CONFIG_INVALID`. */
export function findProfile({ profiles, fatal }: UserSettings, id: string): Profile {
  if (fatal) throw settingsError(fatal);
  const status = profiles.find((candidate) => candidate.id === id);
  if (status?.problem) throw settingsError(status.problem);
  if (status) return status.profile;
  const ids = profiles.map((candidate) => candidate.id);
  const shown = id.slice(0, 200);
  throw new YardError("PROFILE_UNKNOWN", `There is no profile "${shown}"`, {
    hint: didYouMean(shown, ids) ?? `The profiles are: ${ids.join(", ") || "none"}`,
  });
}
