import { entryJson, formatProblem, loadConfig, secretValues } from "@mcpyard/config";
import { printable, spellOption, YardError } from "@mcpyard/core";
import { type BundleStore, secretId } from "@mcpyard/manage/bundles";
import type { Manifest } from "./manifest.js";
import type { SettingValues } from "./settings.js";

/** What an install takes over from the entry that has its name. */
export interface Previous {
  readonly exists: boolean;
  /** The installs that the entry uses. */
  readonly ids: readonly string[];
  /** For an upgrade: the install whose folder is kept, and its version. */
  readonly id?: string;
  readonly version?: string;
  readonly settings: SettingValues;
  /** The settings that were stored as secrets. They stay so, even if the manifest no longer asks. */
  readonly secretKeys: readonly string[];
  /** What the user added to the entry by hand, such as a `timeout` or another variable. */
  readonly additions: Record<string, unknown> & { env?: Record<string, string> };
}

/** Throws `SERVER_EXISTS` if the name belongs to anything but another version of this bundle. */
export async function findPrevious(
  manifest: Manifest,
  store: BundleStore,
  { name, scope, force }: { name: string; scope: "local" | "user"; force?: boolean | undefined },
): Promise<Previous> {
  const entry = loadConfig(store.host).entries.find((other) => other.name === name && other.scope === scope);
  const ids = store.usedBy(entry?.written?.());
  const id = ids.find((candidate) => store.record(candidate).read().bundle === manifest.name);
  // Even by force, or a slip in the entry would cost what the server has saved.
  if (id && entry?.problem)
    throw new YardError(
      "SERVER_INVALID",
      `"${printable(name)}" cannot be upgraded: ${formatProblem(entry.problem)}`,
      { hint: "Fix the entry first." },
    );
  if (!id || !entry || entry.problem || entry.definition.type !== "stdio") {
    if (!entry || force)
      return { exists: Boolean(entry), ids, settings: new Map(), secretKeys: [], additions: {} };
    const message = `"${printable(name)}" already exists in ${scope} scope, and is not this bundle`;
    throw new YardError("SERVER_EXISTS", message, {
      hint: `Choose another ${spellOption(store.host.app, "name")}.`,
      remedy: { action: "set", option: "force", goal: "replace it" },
    });
  }

  const record = store.record(id).read();
  const credentials = secretValues(store.host);
  const settings = new Map<string, string[]>();
  for (const [index, { key, values }] of record.settings.entries()) {
    const read = (_: unknown, position: number) =>
      credentials.get(secretId(id, record.generation, index, position));
    const found =
      typeof values === "number" ? await Promise.all(Array.from({ length: values }, read)) : values;
    if (found.every((value) => value !== undefined)) settings.set(key, found);
  }
  const { type, command, args, cwd, ...additions } = entryJson(entry);
  const env = Object.entries(entry.definition.env).filter(
    ([variable]) => !record.envNames.includes(variable),
  );
  return {
    exists: true,
    ids,
    id,
    version: record.bundleVersion,
    settings,
    secretKeys: record.settings.flatMap(({ key, values }) => (typeof values === "number" ? key : [])),
    additions: { ...additions, env: Object.fromEntries(env) },
  };
}
