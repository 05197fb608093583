import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  appendItems,
  type JsonDocument,
  parseDocument,
  readUserConfig,
  removeKey,
  setKeys,
} from "@mcpyard/config";
import { DEFAULT_SKILLS_FOLDER, type UserSettingsOptions } from "@mcpyard/config/settings";
import {
  canonicalJson,
  didYouMean,
  expandHome,
  type Host,
  type HostOptions,
  isRecord,
  printable,
  resolveHost,
  updateFile,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import { literalSecrets, possibleSecrets } from "@mcpyard/core/secrets";
import { untilInForce } from "@mcpyard/policy";
import { couldBeCommitted } from "../repository.js";
import { faultsAround } from "./faults.js";
import { findSetting, keyText, type Steps } from "./keys.js";
import { idOf, pathOf, profilesIn, writtenAt } from "./place.js";
import { holdsSecret } from "./secrecy.js";
import { anchorPaths, invalid, itemsFrom, valueFrom } from "./typed.js";

/** Whose config to change, and the agents that its profiles may name. */
export interface SettingOptions extends HostOptions, Pick<UserSettingsOptions, "agents"> {}

/** What became of a change to a setting. */
export interface SettingChange {
  readonly file: string;
  /** False if the file already said so. */
  readonly changed: boolean;
}

/** The user config during an edit. */
interface Draft {
  readonly text: string;
  readonly document: JsonDocument;
}

/**
 * Sets one key of the user config from words as a person types them: one word, a word for each item of a
 * list, or JSON for a list or a group. Throws `CONFIG_KEY_UNKNOWN` or `CONFIG_INVALID`, and then changes nothing.
 */
export async function setSetting(
  key: string,
  words: readonly string[],
  options: SettingOptions = {},
): Promise<SettingChange> {
  const { steps, shape } = findSetting(key);
  if (keyText(steps) === "profiles") throw invalid(steps, "is set one profile at a time, as profiles.NAME");
  return write(steps, valueFrom(steps, shape, words), options, (draft, value) =>
    withValue(draft, steps, value, options),
  );
}

/** Adds the items that a list does not have yet. Otherwise as `setSetting`. */
export async function addToSetting(
  key: string,
  words: readonly string[],
  options: SettingOptions = {},
): Promise<SettingChange> {
  const { steps, shape } = findSetting(key);
  const host = resolveHost(options);
  return write(steps, itemsFrom(steps, shape, words), options, (draft, value) => {
    const { text, document } = draft;
    const written = writtenAt(document, steps) ?? undefined;
    const had = written ?? itemsByDefault(steps, host);
    if (!Array.isArray(had)) throw invalid(steps, "holds something other than a list", "Set it anew.");
    const known = new Set(had.map((item) => identity(item, host)));
    const isNew = (item: unknown) => !known.has(identity(item, host)) && known.add(identity(item, host));
    // An argument may well stand twice.
    const items = (value as unknown[]).filter((item) => steps.at(-1) === "args" || isNew(item));
    if (written === undefined) return withValue(draft, steps, [...had, ...items], options);
    return appendItems(text, document.source, pathOf(document, steps) ?? steps, items);
  });
}

/** Removes a key, or with `words` those items of its list. An emptied list stays, since it can mean "none". */
export async function unsetSetting(
  key: string,
  words: readonly string[] = [],
  options: SettingOptions = {},
): Promise<SettingChange> {
  const host = resolveHost(options);
  const { steps, shape } = findSetting(key, (stray) => writtenAt(readUserConfig(host), stray) !== undefined);
  const typed = words.length > 0 ? itemsFrom(steps, shape, words) : undefined;
  return editChecked(steps, options, false, ({ text, document }) => {
    const path = pathOf(document, steps);
    if (!path) throw noSuchProfile(document, steps);
    if (!typed) return removeKey(text, document.source, path);
    const written = writtenAt(document, steps);
    const had = Array.isArray(written) ? written : [];
    const indexes = typed.flatMap((item, at) => {
      const meant = [item, anchorPaths(steps, item, host, () => {})].map((one) => identity(one, host));
      const found = had.flatMap((old, index) =>
        namesOf(old, host).some((name) => meant.includes(name)) ? index : [],
      );
      if (found.length === 0) throw invalid(steps, `has no item like value ${at + 1}, so none was removed`);
      return found;
    });
    return [...new Set(indexes)]
      .sort((a, b) => b - a)
      .reduce((edited, index) => removeKey(edited, document.source, [...path, index]), text);
  });
}

const identity = (item: unknown, { home }: Host) =>
  canonicalJson(typeof item === "string" ? expandHome(item, home) : item);

/** An item that is an object also goes by its name or its folder. */
const namesOf = (item: unknown, host: Host) =>
  (isRecord(item) ? [item, item.name ?? item.dir ?? item] : [item]).map((name) => identity(name, host));

/** One more folder of skills must not take away those that are served with none set. */
function itemsByDefault(steps: Steps, host: Host): string[] {
  const isUsed = existsSync(join(yardPaths(host).configDir, DEFAULT_SKILLS_FOLDER));
  return keyText(steps) === "mcp.skills.dirs" && isUsed ? [DEFAULT_SKILLS_FOLDER] : [];
}

function withValue(
  { text, document }: Draft,
  steps: Steps,
  value: unknown,
  { agents }: SettingOptions,
): string {
  const { source } = document;
  const path = pathOf(document, steps);
  if (path && typeof path.at(-1) === "string")
    return setKeys(text, source, path.slice(0, -1), { [steps.at(-1) as string]: value });

  const [section = "", id, ...inner] = steps;
  const given = inner.reduceRight((held, key) => ({ [key]: held }), value) as Record<string, unknown>;
  const old = writtenAt(document, steps) as Record<string, unknown> | undefined;
  const provider = given.provider ?? old?.provider ?? agents?.find(({ command }) => command === id)?.provider;
  if (provider === undefined) throw noSuchProfile(document, steps);
  if (`${given.id ?? id}` !== id) throw invalid(steps, 'is given another "id"');
  const profile = { id, provider, ...given };
  if (path) {
    const dropped = Object.keys(old ?? {}).filter((key) => !Object.hasOwn(profile, key));
    const rest = dropped.reduce((edited, key) => removeKey(edited, source, [...path, key]), text);
    return setKeys(rest, source, path, profile);
  }
  const hasList = (writtenAt(document, [section]) ?? undefined) !== undefined;
  return hasList
    ? appendItems(text, source, [section], [profile])
    : setKeys(text, source, [], { profiles: [profile] });
}

function noSuchProfile(document: JsonDocument, [section = "", id = ""]: Steps): YardError {
  const near = didYouMean(id, profilesIn(document).map(idOf));
  const make = `To make it, set ${printable(keyText([section, id, "provider"]))} first.`;
  return new YardError("PROFILE_UNKNOWN", `The config has no profile "${printable(id)}"`, {
    hint: near ? `${near} ${make}` : make,
  });
}

async function write(
  steps: Steps,
  typed: unknown,
  options: SettingOptions,
  edit: (draft: Draft, value: unknown) => string,
): Promise<SettingChange> {
  const host = resolveHost(options);
  const paths: string[] = [];
  const value = anchorPaths(steps, typed, host, (path) => paths.push(path));
  if (holdsSecret(steps, value, literalSecrets) && couldBeCommitted(yardPaths(host).configFile, host)) {
    const key = printable(keyText(steps));
    throw new YardError(
      "SECRET_IN_PROJECT",
      `"${key}" would hold a secret, and your config is in a repository`,
      {
        hint: "Refer to a variable instead, as '${NAME}' (in single quotes in a shell).",
      },
    );
  }
  const isPrivate = holdsSecret(steps, value, possibleSecrets);
  const change = await editChecked(steps, options, isPrivate, (draft) => edit(draft, value));
  for (const path of paths)
    if (!existsSync(expandHome(path, host.home))) host.logger.warn(`${printable(path)} does not exist`);
  return change;
}

/** Writes an edit unless it adds a fault. Older faults elsewhere do not stop it, so that each can be mended. */
async function editChecked(
  steps: Steps,
  options: SettingOptions,
  isPrivate: boolean,
  edit: (draft: Draft) => string,
): Promise<SettingChange> {
  const file = yardPaths(resolveHost(options)).configFile;
  const checked = (original: string | undefined) => {
    const text = original ?? "";
    const document = parseDocument(text, file);
    const edited = edit({ text, document });
    if (edited === text) return original;
    const older = new Set(faultsAround(document, steps, options.agents));
    const isOwn = (fault: string) => fault.startsWith(`"${steps.join(".")}"`);
    const faults = faultsAround(parseDocument(edited, file), steps, options.agents);
    const fault = faults.find((one) => isOwn(one) || !older.has(one));
    if (fault) throw new YardError("CONFIG_INVALID", printable(fault.replace(/, and is ignored$/, "")));
    return edited;
  };
  const changed = await updateFile(file, checked, { isPrivate: () => isPrivate });
  await untilInForce();
  return { file, changed };
}
