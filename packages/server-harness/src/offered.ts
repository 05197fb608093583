// Which profiles a caller may run, and how far it may depart from them.
import { resolve } from "node:path";
import {
  findProfile,
  type HarnessSettings,
  type Profile,
  type ProfileStatus,
  settingsError,
} from "@mcpyard/config/settings";
import {
  errorMessage,
  expandHome,
  type Host,
  isInside,
  isRecord,
  readTextFile,
  realTarget,
  YardError,
} from "@mcpyard/core";
import { profileFolder, readSettings, type SettingsOptions } from "@mcpyard/launcher";
import picomatch from "picomatch";

const MAX_PROMPT_BYTES = 16 * 1024 * 1024;

type Options = SettingsOptions & HarnessSettings;

/** A broken profile is shown with its error, unless it plainly was not meant for the harness. */
function isOffered(status: ProfileStatus, { includeProfiles = [], excludeProfiles = [] }: Options): boolean {
  const matches = (glob: string) => glob !== "" && picomatch.isMatch(status.id, glob, { bash: true });
  if (excludeProfiles.some(matches) || (includeProfiles.length > 0 && !includeProfiles.some(matches)))
    return false;
  if (!status.problem) return status.profile.harness?.enabled === true;
  const { harness } = status.written;
  return !isRecord(harness) || harness.enabled !== false;
}

/** Reads the profiles afresh. Throws `CONFIG_INVALID` if none can be read. */
export async function listProfiles(options: Options): Promise<Record<string, unknown>[]> {
  const { profiles, fatal } = readSettings(options);
  if (fatal) throw settingsError(fatal);
  const offered = profiles.filter((status) => isOffered(status, options));
  return Promise.all(
    offered.map(async (status) => {
      if (status.problem) return { id: status.id, error: settingsError(status.problem).message };
      const { id, provider, description, model, mode, harness } = status.profile;
      const place = await profileFolder(status.profile, options).then(
        (cwd) => ({ cwd }),
        (error) => ({ error: errorMessage(error) }),
      );
      return { id, provider, description, model, mode, otherModes: harness?.allowModes, ...place };
    }),
  );
}

/** Throws `PROFILE_UNKNOWN` for one that is not offered, as for one that does not exist. */
export function offeredProfile(id: string, options: Options) {
  const settings = readSettings(options);
  const profiles = settings.profiles.filter((status) => isOffered(status, options));
  if (profiles.length > 0 || settings.fatal)
    return { profile: findProfile({ ...settings, profiles }, id), mcp: settings.mcp };
  throw new YardError("PROFILE_UNKNOWN", "No profile is open to the harness", {
    hint: 'The user can add "harness": {"enabled": true} to a profile in their config.',
  });
}

function refusal({ id }: Profile, what: string, setting: string): YardError {
  return new YardError("PERMISSION_DENIED", `The profile "${id}" does not allow ${what}`, {
    hint: `Only the user can allow that, with "${setting}" in the profile's "harness" block.`,
  });
}

export function assertAllowed(
  profile: Profile,
  { mode, args = [] }: { mode?: string; args?: string[] },
): void {
  const { allowArgs, allowModes = [] } = profile.harness ?? {};
  if (args.length > 0 && !allowArgs) throw refusal(profile, "more arguments", "allowArgs");
  if (mode !== undefined && mode !== profile.mode && !allowModes.includes(mode))
    throw refusal(profile, `the mode "${mode}"`, "allowModes");
}

/** The real path of what a caller named, relative to `base`, if the profile's folders hold it. */
export async function allowedPath(
  profile: Profile,
  base: string,
  named: string,
  host: Host,
): Promise<string> {
  const own = await profileFolder(profile, host);
  const others = (profile.harness?.allowFolders ?? []).map((folder) =>
    realTarget(resolve(own, expandHome(folder, host.home))),
  );
  const path = realTarget(resolve(own, base, expandHome(named, host.home)));
  if ([own, ...others].some((folder) => isInside(folder, path))) return path;
  throw refusal(profile, `${named}, which is outside ${own}`, "allowFolders");
}

/** The prompt itself, or the text of the file that holds it. */
export async function readPrompt(
  { prompt, file }: { prompt?: string; file?: string },
  locate: (file: string) => Promise<string>,
): Promise<string> {
  if ((prompt === undefined) === (file === undefined))
    throw new YardError("ARGUMENT_INVALID", 'Give either "prompt" or "file"');
  const text = prompt ?? readTextFile(await locate(file as string), MAX_PROMPT_BYTES)?.replace(/^\uFEFF/, "");
  if (text?.trim()) return text;
  throw new YardError(
    "ARGUMENT_INVALID",
    text === undefined ? `${file}: no such file` : "The prompt is empty",
  );
}
