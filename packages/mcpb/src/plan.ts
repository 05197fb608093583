import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import { prepareEntry, type StdioDefinition } from "@mcpyard/config";
import { type HostOptions, printable, YardError } from "@mcpyard/core";
import type { BundleStore } from "@mcpyard/manage/bundles";
import type { Contents, UnpackOptions } from "./archive/contents.js";
import { checkCompatibility, incompatible } from "./compatibility.js";
import { buildEntry } from "./entry.js";
import { declaredLaunch, ownCommand, pathInBundle } from "./launch.js";
import type { Manifest } from "./manifest.js";
import { findPrevious } from "./previous.js";
import { chooseSettings, type SettingsOptions } from "./settings.js";
import { folderVariables } from "./variables.js";

/** Where a bundle is installed, and with which settings. */
export interface PlanOptions extends HostOptions, SettingsOptions {
  /** Default: `local`. A bundle's files are on one machine, so project scope cannot hold it. */
  scope?: "local" | "user";
  /** The server's name. Default: the manifest's. */
  name?: string;
  /** Replace an entry of that name that is not this bundle, and allow a secret in arguments. */
  force?: boolean;
  /** Install even if the platform or runtime does not suit the manifest. */
  ignoreCompatibility?: boolean;
}

/** What an install will do. It holds no sensitive setting, and its text is the bundle's: escape it to show it. */
export interface BundlePlan {
  readonly name: string;
  readonly scope: "local" | "user";
  readonly manifest: Manifest;
  /** Where its files go. */
  readonly folder: string;
  /** What will run. */
  readonly definition: StdioDefinition;
  /** The version that it replaces. */
  readonly upgradeFrom?: string | undefined;
  /** A signature is recognised, and never checked. */
  readonly signature: "none" | "unverified";
  readonly files: number;
  readonly bytes: number;
  readonly warnings: readonly string[];
  /** It passes a secret where other users can see it, so `install` needs `isConfirmed`. False with `force`. */
  readonly needsConfirmation: boolean;
  /** Carries the plan out, once. If it throws, the config, the files and the stored secrets are as they were. */
  install(options?: UnpackOptions & { isConfirmed?: boolean }): Promise<void>;
}

/** Works out everything about an install, and writes nothing. */
export async function planInstall(
  manifest: Manifest,
  contents: Contents,
  store: BundleStore,
  options: PlanOptions,
) {
  const { host } = store;
  const slug = slugOf(manifest.name);
  const { scope = "local", name = slug } = options;
  if (scope !== "local" && scope !== "user")
    throw new YardError("SCOPE_INVALID", "A bundle can be installed only in local or user scope");
  const previous = await findPrevious(manifest, store, { name, scope, force: options.force });
  const id = previous.id ?? `${slug}-${randomBytes(6).toString("hex")}`;
  const folder = store.folder(id);
  const folders = folderVariables(folder, host.home);

  const declared = declaredLaunch(manifest, process.platform);
  const has = (path: string) => contents.files.has(path) || contents.links.has(path);
  const own = ownCommand(manifest, declared.command, has, process.platform);
  const { command, problems } = await checkCompatibility(
    manifest,
    own ? `\${__dirname}\${/}${own}` : declared.command,
    host,
  );
  if (problems.length > 0 && !options.ignoreCompatibility) throw incompatible(problems);
  const entryPoint = pathInBundle(manifest.server.entry_point);
  assertEntryPoint(entryPoint, own ? declared.args : [declared.command, ...declared.args], contents);

  const chosen = await chooseSettings(manifest, previous.settings, folders, { ...options, ...host });
  const { secretKeys, additions } = previous;
  const built = buildEntry({ id, manifest, launch: { ...declared, command }, folders, chosen, secretKeys });
  const definition = { ...built.definition, env: { ...built.definition.env, ...additions.env } };
  const warnings = problems.map((problem) => `It may not run here: ${problem}.`);
  if (built.hasSecretArgument)
    warnings.push("It takes a sensitive setting as an argument, which other users of this machine can see.");
  const throughLink = (path: string) =>
    posix.join(posix.dirname(path), contents.links.get(path) ?? posix.basename(path));
  return {
    ...built,
    id,
    previous,
    entry: prepareEntry(name, { ...additions, ...definition }, scope),
    executables: [own ?? [], manifest.server.type === "binary" ? entryPoint : []].flat().map(throughLink),
    plan: {
      name,
      scope,
      manifest,
      folder,
      definition,
      upgradeFrom: previous.version,
      warnings,
      needsConfirmation: built.hasSecretArgument && !options.force,
    },
  };
}

/** A name that is safe as a server's and as a folder's. */
function slugOf(name: string): string {
  return name.slice(0, 64).match(/\w+/g)?.join("-") ?? "bundle";
}

/** Only if the command line names it. One with no dot or slash may be a module, or a program on `PATH`. */
function assertEntryPoint(
  entryPoint: string,
  words: readonly string[],
  { files, links, folders }: Contents,
): void {
  if (!/[./]\w/.test(entryPoint) || !words.map(pathInBundle).includes(entryPoint)) return;
  if ([files, links, folders].some((paths) => paths.has(entryPoint))) return;
  throw new YardError("BUNDLE_INVALID", `The bundle lacks its entry point, ${printable(entryPoint)}`);
}
