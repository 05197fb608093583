import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Project } from "@mcpyard/config";
import { readTextFile } from "@mcpyard/core";

const MAX_BYTES = 4 * 1024 * 1024;

/**
 * Which repository a project is a clone of, as `host/owner/name` whatever the protocol, and without
 * credentials. Empty if it has no `origin`. git itself is not run, since a repository's settings can make it run code.
 */
export function originOf({ root, isRepository }: Project): string {
  if (!isRepository) return "";
  try {
    const url = originUrl(readTextFile(join(gitFolder(root), "config"), MAX_BYTES) ?? "");
    return url
      .replace(/^[\w+]+:\/\/([^/]*@)?([^/:]*)(:\d*)?/, (_, _user, host: string) => host.toLowerCase())
      .replace(/^([^/@]*@)?([\w.-]{2,}):\/?/, (_, _user, host: string) => `${host.toLowerCase()}/`)
      .replace(/(\.git)?\/?$/, "");
  } catch {
    // It then differs from the origin of any approval that has one.
    return "";
  }
}

/** A submodule's or a worktree's `.git` is a file that points to it. */
function gitFolder(root: string): string {
  const path = join(root, ".git");
  if (statSync(path).isDirectory()) return path;
  const own = resolve(root, /^gitdir: (.+)/.exec(readTextFile(path, 4096) ?? "")?.[1] ?? ".git");
  return resolve(own, readTextFile(join(own, "commondir"), 4096)?.trim() ?? ".");
}

function originUrl(config: string): string {
  let isInOrigin = false;
  for (const line of config.split("\n").map((text) => text.trim())) {
    if (line.startsWith("[")) isInOrigin = /^\[remote(\s+"origin"|\.origin)\]/i.test(line);
    const url = isInOrigin && /^(?:\[[^\]]*\]\s*)?url\s*=\s*"?([^"#;]*)/i.exec(line)?.[1];
    if (url) return url.trim();
  }
  return "";
}
