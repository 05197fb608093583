import { posix } from "node:path";
import { ownValue } from "@mcpyard/core";
import type { Manifest } from "./manifest.js";
import type { SettingValues } from "./settings.js";
import { VARIABLE } from "./variables.js";

/** How a bundle's server starts. */
export interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

/** What the manifest says for a platform, its variables not yet filled in. An override replaces a whole key. */
export function declaredLaunch({ server }: Manifest, platform: string): Launch {
  const { type, entry_point: entryPoint, mcp_config: config } = server;
  const override = ownValue(config?.platform_overrides, platform);
  const env = override?.env ?? config?.env ?? {};
  const args = override?.args ?? config?.args;
  const command = override?.command || config?.command;
  if (command) return { command, args: args ?? [], env };
  const file = `\${__dirname}/${entryPoint}`;
  if (type === "binary") return { command: file, args: args ?? [], env };
  return {
    command: type,
    args: args ?? (type === "uv" ? ["run", "--directory", "${__dirname}", file] : [file]),
    env,
  };
}

/** Fills in folders and settings, once: a value that looks like a variable stays as it is. */
export function fillLaunch(launch: Launch, folders: Record<string, string>, settings: SettingValues): Launch {
  function valuesOf(name: string): readonly string[] | undefined {
    if (name.startsWith("user_config.")) return settings.get(name.slice("user_config.".length)) ?? [];
    const folder = ownValue(folders, name);
    return folder === undefined ? undefined : [folder];
  }
  const fill = (text: string) =>
    text.replace(VARIABLE, (written, name) => valuesOf(name)?.join(",") ?? written);
  function isBlank(text: string): boolean {
    const used = Array.from(text.matchAll(VARIABLE), ([, name = ""]) => valuesOf(name));
    return used.length > 0 && used.every((values) => values?.length === 0);
  }

  const args: string[] = [];
  for (const [index, arg] of launch.args.entries()) {
    const [, prefix = "", key] = /^(--?[\w.-]+=)?\$\{user_config\.([^{}]+)\}$/.exec(arg) ?? [];
    if (key === undefined) {
      args.push(fill(arg));
      continue;
    }
    const values = settings.get(key) ?? [];
    args.push(...values.map((value) => prefix + value));
    const flag = /^--?([a-z][\w-]*)$/i.exec(launch.args[index - 1] ?? "")?.[1];
    if (values.length > 0 || prefix || !flag) continue;
    // Left alone, the flag would swallow the next argument. One that may be a switch must not be dropped.
    if (isFlagFor(flag, key)) args.pop();
    else args.push("");
  }
  // An empty variable would hide the server's own default.
  const env = Object.entries(launch.env).flatMap(([name, value]) =>
    isBlank(value) ? [] : [[name, fill(value)]],
  );
  return { command: fill(launch.command), args, env: Object.fromEntries(env) };
}

/** `--api-key` is the flag for `api_key` and for `service_api_key`; `-p` is the one for `port`. */
function isFlagFor(flag: string, key: string): boolean {
  const [short, long] = [flag, key].map((name) => name.toLowerCase().replace(/[-_.]/g, "")) as [
    string,
    string,
  ];
  return short.length === 1 ? long.startsWith(short) : long.includes(short) || short.endsWith(long);
}

/** The path inside the bundle that a manifest's command or entry point names. */
export function pathInBundle(written: string): string {
  return posix.normalize(
    written.replace(/\$\{(pathSeparator|\/)\}|\\/g, "/").replace(/^\$\{__dirname\}\//, ""),
  );
}

/** The file of the bundle's own that is its command, if one is. A bare name is a program on `PATH`. */
export function ownCommand(
  manifest: Manifest,
  command: string,
  has: (path: string) => boolean,
  platform: string,
) {
  const path = pathInBundle(command);
  if (path === command && !path.includes("/") && path !== pathInBundle(manifest.server.entry_point))
    return undefined;
  return (platform === "win32" ? [`${path}.exe`, path] : [path]).find(has);
}
