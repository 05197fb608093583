import { resolve } from "node:path";
import {
  didYouMean,
  errorCode,
  expandHome,
  type Host,
  ownValue,
  printable,
  spellOption,
  YardError,
} from "@mcpyard/core";
import type { Manifest, Setting } from "./manifest.js";
import { fillFolders } from "./variables.js";

/** Each setting's values. A blank setting has none, and only a `multiple` one has several. */
export type SettingValues = ReadonlyMap<string, readonly string[]>;

/** A bundle's setting that a person is asked for. */
export interface SettingPrompt {
  readonly key: string;
  readonly setting: Setting;
  /** What an empty answer stands for. */
  readonly defaults: readonly string[];
  /** What was wrong with the last answer. */
  readonly problem?: string;
}

type Scalar = string | number | boolean;

export interface SettingsOptions {
  /** Values for the manifest's `user_config`. An empty one leaves a setting blank, whatever its default. */
  settings?: Readonly<Record<string, Scalar | readonly Scalar[]>>;
  /** Asks a person for a setting that has no value yet, and again if the answer will not do. */
  ask?(question: SettingPrompt): Promise<readonly string[]>;
}

/**
 * The values that the user chose: given now, kept from the version before, or asked for. Defaults are
 * left out, so that a later version's apply. Throws `BUNDLE_SETTING_UNKNOWN`, `_INVALID` or `_MISSING`.
 */
export async function chooseSettings(
  manifest: Manifest,
  earlier: SettingValues,
  variables: Record<string, string>,
  { settings = {}, ask, ...host }: SettingsOptions & Host,
): Promise<SettingValues> {
  const declared = new Map(Object.entries(manifest.user_config ?? {}));
  const chosen = new Map<string, readonly string[]>();
  for (const [key, given] of Object.entries(settings)) {
    const setting = declared.get(key);
    if (!setting) throw unknownSetting(key, [...declared.keys()]);
    chosen.set(key, checked(key, setting, [given].flat().map(String), host));
  }
  const missing: string[] = [];
  for (const [key, setting] of declared) {
    const defaults = defaultsOf(setting, variables);
    const accept = (values: readonly string[]): string | undefined => {
      try {
        const accepted = checked(key, setting, values, host);
        if (setting.required && accepted.length === 0) return `"${key}" is required`;
        chosen.set(key, accepted);
        return undefined;
      } catch (error) {
        if (errorCode(error) !== "BUNDLE_SETTING_INVALID") throw error;
        return (error as Error).message;
      }
    };
    const kept = earlier.get(key);
    let problem = kept && !chosen.has(key) ? accept(kept) : undefined;
    if (problem && kept?.length && !ask) throw invalid(key, `no longer takes its earlier value: ${problem}`);
    while (ask && !chosen.has(key)) {
      const answer = await ask({ key, setting, defaults, problem });
      if (answer.length === 0 && (defaults.length > 0 || !setting.required)) break;
      problem = accept(answer);
    }
    if (setting.required && (chosen.get(key) ?? defaults).length === 0) missing.push(key);
  }
  if (missing.length === 0) return chosen;
  const lines = missing.map((key) => {
    const { title, description = title } = ownValue(manifest.user_config, key) as Setting;
    return printable(`  ${spellOption(host.app, "settings", `${key}=…`)}  ${description ?? ""}`.trimEnd());
  });
  throw new YardError(
    "BUNDLE_SETTING_MISSING",
    printable(`The bundle needs a value for ${missing.join(", ")}`),
    {
      hint: `Run this in a terminal to be asked, or pass:\n${lines.join("\n")}`,
    },
  );
}

export function defaultsOf(setting: Setting, variables: Record<string, string>): string[] {
  return [setting.default ?? []]
    .flat()
    .filter((value) => value !== "")
    .map((value) => fillFolders(value, variables));
}

/** Messages never quote the value, which may be a secret. */
function checked(key: string, setting: Setting, given: readonly string[], host: Host): string[] {
  const values = given.filter((value) => value.trim() !== "");
  if (values.length > 1 && !setting.multiple) throw invalid(key, "takes one value");
  return values.map((value) => {
    const { type, min = -Infinity, max = Infinity } = setting;
    // A pasted key often brings a space or a line break with it.
    if (type === "string") return setting.sensitive ? value.trim() : value;
    const trimmed = value.trim();
    if (type === "directory" || type === "file") return resolve(host.cwd, expandHome(trimmed, host.home));
    if (type === "boolean") {
      if (!/^(true|yes|y|on|1|false|no|n|off|0)$/i.test(trimmed)) throw invalid(key, "must be true or false");
      return `${/^(true|yes|y|on|1)$/i.test(trimmed)}`;
    }
    if (!/^-?(\d+(\.\d+)?|\.\d+)$/.test(trimmed)) throw invalid(key, "must be a number, such as 10 or 2.5");
    if (Number(trimmed) < min) throw invalid(key, `must be at least ${min}`);
    if (Number(trimmed) > max) throw invalid(key, `must be at most ${max}`);
    return trimmed;
  });
}

function invalid(key: string, reason: string): YardError {
  return new YardError("BUNDLE_SETTING_INVALID", printable(`The setting "${key}" ${reason}`));
}

function unknownSetting(key: string, known: string[]): YardError {
  return new YardError("BUNDLE_SETTING_UNKNOWN", `The bundle has no setting "${printable(key)}"`, {
    hint: didYouMean(key, known) ?? printable(`Its settings: ${known.join(", ") || "none"}`),
  });
}
