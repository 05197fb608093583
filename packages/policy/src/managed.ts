import type { ServerDefinition } from "@mcpyard/config";
import type { App } from "@mcpyard/core";
import { matchesPattern } from "@mcpyard/core/names";
import * as z from "zod/mini";

/** Built on use, since most machines have no managed file. */
export function serverListsSchema() {
  const matchers = z.array(
    z.union([z.strictObject({ command: z.string() }), z.strictObject({ url: z.string() })], {
      error: '{"command": PATTERN} or {"url": PATTERN}',
    }),
    { error: "a list" },
  );
  return z.strictObject(
    { allow: z.optional(matchers), deny: z.optional(matchers) },
    { error: 'an object with "allow" or "deny"' },
  );
}

/** The managed file's `servers`. With `allow`, only those may run. `deny` beats it. */
export type ServerLists = z.infer<ReturnType<typeof serverListsSchema>>;

/** No variable moves it, since a user can set variables. */
export function managedPolicyPath({ name }: App, platform = process.platform): string {
  if (platform === "win32") return `C:\\ProgramData\\${name}\\policy.json`;
  return `${platform === "darwin" ? "/Library/Application Support" : "/etc"}/${name}/policy.json`;
}

/** Why the lists keep a server from running, if they do. Give it the definition with its variables filled in. */
export function blockReason({ allow, deny }: ServerLists, definition: ServerDefinition): string | undefined {
  const fits = (isDenial: boolean) => (matcher: { command: string } | { url: string }) =>
    definition.type === "stdio"
      ? "command" in matcher && commandFits(matcher.command, definition, isDenial)
      : "url" in matcher && urlFits(matcher.url, definition.url, isDenial);
  if (deny?.some(fits(true))) return "the managed policy denies it";
  return allow && !allow.some(fits(false))
    ? "it is not among those that the managed policy allows"
    : undefined;
}

/**
 * A denial also holds for the program by its full path, behind `cmd /c`, with more arguments, and in any case, as
 * Windows and macOS find it. An allowance is taken as written.
 */
function commandFits(
  pattern: string,
  { command, args }: { command: string; args: readonly string[] },
  isDenial: boolean,
): boolean {
  if (!isDenial) return matchesPattern(pattern, [command, ...args].join(" "));
  const name = command.replace(/^.*[/\\]|\.(exe|cmd|bat|com)$/gi, "");
  const fits = [command, name].some((program) =>
    [pattern, `${pattern} *`, `${pattern}@*`].some((form) =>
      matchesPattern(form.toLowerCase(), [program, ...args].join(" ").toLowerCase()),
    ),
  );
  const flag = /^cmd$/i.test(name) ? args.findIndex((arg) => /\/[ck]$/i.test(arg)) : -1;
  if (fits || flag === -1) return fits;
  const words = args.slice(flag + 1);
  const [inner = "", ...rest] = words.length === 1 ? `${words[0]}`.trim().split(/\s+/) : words;
  return commandFits(pattern, { command: inner, args: rest }, true);
}

/** Part by part, so that `https://*.corp.example/*` does not fit a path that ends in those words. */
function urlFits(pattern: string, address: string, isDenial: boolean): boolean {
  if (!URL.canParse(address)) return isDenial;
  const url = new URL(address);
  const [, scheme = "*", host = "", port, path] = /^(?:([^:/]+):\/\/)?([^/]*?)(?::([\d*]+))?(\/.*)?$/.exec(
    pattern,
  ) as string[];
  const usualPort = url.protocol === "https:" ? "443" : "80";
  const withoutEnd = (text: string) => text.replace(/\/+$/, "");
  return (
    (isDenial || matchesPattern(scheme.toLowerCase(), url.protocol.slice(0, -1))) &&
    matchesPattern(host.toLowerCase(), url.hostname.replace(/\.$/, "")) &&
    matchesPattern(port ?? (isDenial || host === "*" ? "*" : usualPort), url.port || usualPort) &&
    (path === undefined ||
      path === "/" ||
      matchesPattern(path, url.pathname) ||
      matchesPattern(withoutEnd(path), withoutEnd(url.pathname)))
  );
}
