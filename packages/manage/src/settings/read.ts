import { readUserConfig } from "@mcpyard/config";
import { type HostOptions, isRecord } from "@mcpyard/core";
import { findSetting, keyText, type Steps, shapeAt } from "./keys.js";
import { writtenAt } from "./place.js";
import { masked } from "./secrecy.js";

/** What the user config says for a key, with secrets masked, or `undefined`. Throws `CONFIG_KEY_UNKNOWN`. */
export function showSetting(key: string, options: HostOptions = {}): unknown {
  const { steps } = findSetting(key);
  const value = writtenAt(readUserConfig(options), steps) ?? undefined;
  return value === undefined ? undefined : masked(steps, value);
}

/** Every setting that the user config has, by key, with secrets masked. */
export function listSettings(options: HostOptions = {}): Record<string, unknown> {
  const document = readUserConfig(options);
  const sections = Object.keys(shapeAt([])?.properties ?? {});
  return Object.fromEntries(sections.flatMap((section) => leaves([section], writtenAt(document, [section]))));
}

function leaves(steps: Steps, value: unknown): [string, unknown][] {
  if (value === undefined || value === null) return [];
  // An empty group says nothing, but an empty sandbox confines.
  const isGroup = isRecord(value) && (steps.at(-1) !== "sandbox" || Object.keys(value).length > 0);
  if (!isGroup) return [[keyText(steps), masked(steps, value)]];
  return Object.entries(value).flatMap(([key, inner]) => leaves([...steps, key], inner));
}
