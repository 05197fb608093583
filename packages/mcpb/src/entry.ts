import { randomUUID } from "node:crypto";
import type { StdioDefinition } from "@mcpyard/config";
import { escapeTemplate, LITERAL_DOLLAR, mapValues } from "@mcpyard/core";
import { type InstallRecord, secretId } from "@mcpyard/manage/bundles";
import { fillLaunch, type Launch } from "./launch.js";
import type { Manifest } from "./manifest.js";
import { defaultsOf, type SettingValues } from "./settings.js";

export interface EntrySource {
  readonly id: string;
  readonly manifest: Manifest;
  readonly launch: Launch;
  readonly folders: Record<string, string>;
  readonly chosen: SettingValues;
  /** Settings to store as secrets, besides those that the manifest calls sensitive. */
  readonly secretKeys: readonly string[];
}

/** An install's config entry, its record, and the secrets that the entry refers to, by id. */
export function buildEntry({ id, manifest, launch, folders, chosen, secretKeys }: EntrySource) {
  // Stands for `${secret:` until the rest is escaped. No manifest can guess it, and so name another's secret.
  const mark = randomUUID();
  const generation = randomUUID().slice(0, 8);
  const declared = new Map(Object.entries(manifest.user_config ?? {}));
  const values = new Map<string, readonly string[]>(
    Array.from(declared, ([key, setting]) => [key, defaultsOf(setting, folders)]),
  );
  const secrets = new Map<string, string>();
  const settings = Array.from(chosen, ([key, given], index) => {
    const isSecret = declared.get(key)?.sensitive || secretKeys.includes(key);
    const store = (value: string, position: number) => {
      secrets.set(secretId(id, generation, index, position), value);
      return `${mark}${secretId(id, generation, index, position)}}`;
    };
    values.set(key, isSecret ? given.map(store) : given);
    return { key, values: isSecret ? given.length : [...given] };
  });

  const dollar = new RegExp(String.raw`\$(?=${mark})|(?<=^(\w+ )?)\$(?=[A-Z_][A-Z0-9_]*$)`, "g");
  const template = (text: string) =>
    escapeTemplate(text)
      .replace(dollar, () => LITERAL_DOLLAR)
      .replaceAll(mark, () => "${secret:");
  const { command, args, env } = fillLaunch(launch, folders, values);
  const definition: StdioDefinition = {
    type: "stdio",
    command: template(command),
    args: args.map(template),
    env: mapValues(env, template),
    // Manifests name their own files by relative paths.
    cwd: template(folders.__dirname as string),
  };
  const record: InstallRecord = {
    bundle: manifest.name,
    bundleVersion: manifest.version,
    envNames: Object.keys(env),
    settings,
    generation,
  };
  return { definition, record, secrets, hasSecretArgument: args.some((arg) => arg.includes(mark)) };
}
