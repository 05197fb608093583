import {
  addServers,
  entryJson,
  formatProblem,
  isClaudeDesktop,
  loadConfig,
  type Problem,
  prepareEntry,
  readClaudeServers,
  type ValidEntry,
} from "@mcpyard/config";
import { errorMessage, type HostOptions, resolveHost } from "@mcpyard/core";
import { secretMoverFor } from "@mcpyard/manage";
import { addSwitches, keepFolder, switchesForCopy, switchesOf } from "./incoming.js";

/** Which of Claude's servers were copied, and why the others were not. */
export interface SyncResult {
  readonly copied: readonly { name: string; scope: "local" | "user" }[];
  readonly skipped: readonly { name: string; reason: string }[];
  /** Claude's files that could not be read. */
  readonly problems: readonly Problem[];
}

/**
 * Copies Claude's user entries into user scope and its local ones into local scope. Nothing is
 * overwritten, and a server that is off stays off.
 */
export async function copyFromClaude(options: HostOptions = {}): Promise<SyncResult> {
  const host = resolveHost(options);
  const { project, entries: ours } = loadConfig({ ...host, syncFromClaude: false });
  const claude = readClaudeServers(host);
  const taken = new Set(ours.map(({ scope, name }) => `${scope}:${name}`));
  const chosen: { entry: ValidEntry; scope: "local" | "user" }[] = [];
  const skipped: { name: string; reason: string }[] = [];
  for (const { entry, scope } of claude.entries) {
    const { name } = entry;
    try {
      if (entry.problem) throw new Error(formatProblem(entry.problem));
      if (taken.has(`${scope}:${name}`)) throw new Error(`already in ${scope} scope`);
      prepareEntry(name, entryJson(entry), scope);
      taken.add(`${scope}:${name}`);
      chosen.push({ entry, scope });
    } catch (error) {
      skipped.push({ name, reason: errorMessage(error) });
    }
  }

  const rows = switchesOf("claude", host);
  await addSwitches(
    chosen.flatMap(({ entry: { name }, scope }) =>
      switchesForCopy(rows, { name, scope, project: project.key }),
    ),
    host,
  );

  const mover = secretMoverFor(host);
  const copied = [];
  for (const scope of ["user", "local"] as const) {
    const servers = new Map<string, unknown>();
    for (const { entry } of chosen.filter((item) => item.scope === scope)) {
      const client = isClaudeDesktop(entry) ? "claude-desktop" : "claude";
      const definition = keepFolder(client, entry.definition, host);
      const secured = await mover?.secure(entry.name, definition);
      if (secured) await mover?.save(secured.secrets);
      // A key that we ignore may hold a secret too.
      servers.set(entry.name, entryJson(secured ? { ...secured, extras: {} } : { ...entry, definition }));
    }
    if (servers.size === 0) continue;
    const { changed } = await addServers(Object.fromEntries(servers), { ...host, scope, ifExists: "skip" });
    copied.push(...changed.map((name) => ({ name, scope })));
  }
  return { copied, skipped, problems: claude.problems };
}
