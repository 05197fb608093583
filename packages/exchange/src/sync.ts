import {
  addServers,
  entryJson,
  formatProblem,
  loadConfig,
  type Problem,
  prepareEntry,
  readClaudeServers,
  type ValidEntry,
} from "@mcpyard/config";
import { errorMessage, type HostOptions, resolveHost } from "@mcpyard/core";
import { type Switch, switchStore } from "@mcpyard/trust/choices";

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

  // The switches go first, so that no copy is ever on without them.
  await switchStore(host).update((state) => {
    const offInClaude = claude.switchedOff.map((row): Switch => ({ ...row, scope: "claude", on: false }));
    const inherited = [...offInClaude, ...state.switches.filter((row) => row.scope === "claude")];
    for (const { entry, scope } of chosen) {
      const applies = (row: Switch) =>
        row.name === entry.name && (scope === "user" || (row.project ?? project.key) === project.key);
      for (const row of inherited.filter(applies)) {
        state.switches.push({ ...row, scope, project: scope === "local" ? project.key : row.project });
      }
    }
  });

  const copied = [];
  for (const scope of ["user", "local"] as const) {
    const servers = chosen
      .filter((item) => item.scope === scope)
      .map(({ entry }) => [entry.name, entryJson(entry)]);
    if (servers.length === 0) continue;
    const { changed } = await addServers(Object.fromEntries(servers), { ...host, scope, ifExists: "skip" });
    copied.push(...changed.map((name) => ({ name, scope })));
  }
  return { copied, skipped, problems: claude.problems };
}
