import { removeServer, type ServerEntry, WRITABLE_SCOPES, type WritableScope } from "@mcpyard/config";
import { printable, resolveHost, YardError } from "@mcpyard/core";
import { commandFor, findServer } from "./find.js";
import { type ListOptions, loadServers, type ServerList } from "./load-servers.js";
import { decisionStore, switchStore } from "./stores.js";

export type RemovableEntry = ServerEntry & { scope: WritableScope };

/** The one entry that `remove` means. Throws `SERVER_AMBIGUOUS` or `SERVER_READ_ONLY` if there is none. */
export function findRemovable(list: ServerList, name: string, scope?: WritableScope): RemovableEntry {
  const found = findServer(list, name, scope).entry;
  const [entry, ...others] = list.statuses
    .map((status) => status.entry)
    .filter(
      (candidate): candidate is RemovableEntry =>
        candidate.name === name &&
        (scope ? [scope] : WRITABLE_SCOPES).some((allowed) => allowed === candidate.scope),
    );
  if (!entry) {
    throw new YardError(
      "SERVER_READ_ONLY",
      `"${printable(name)}" comes from ${found.source}, which mcpyard only reads`,
      {
        hint: `Remove it there, or turn it off with: ${commandFor("disable --everywhere", name)}`,
      },
    );
  }
  if (others.length === 0) return entry;
  const scopes = [entry, ...others].map((candidate) => candidate.scope);
  throw new YardError(
    "SERVER_AMBIGUOUS",
    `"${printable(name)}" exists in several scopes: ${scopes.join(", ")}`,
    {
      hint: `Choose one, as in: ${commandFor(`remove -s ${entry.scope}`, name)}`,
    },
  );
}

/** Removes an entry from its file, with its approval and on/off choices. A rejection stays. */
export async function forgetServer(
  name: string,
  options: ListOptions & { scope?: WritableScope } = {},
): Promise<RemovableEntry> {
  const host = resolveHost(options);
  const list = options.list ?? loadServers(options);
  const entry = findRemovable(list, name, options.scope);
  const { scope } = entry;
  await removeServer(name, { ...host, scope });
  const isItsRow = (row: { name: string; project?: string | undefined }) =>
    row.name === name && (scope === "user" || row.project === list.project.key);
  const isReadable = (path: string) => !list.problems.some((problem) => problem.source === path);
  const [decisions, switches] = [decisionStore(host), switchStore(host)];
  if (scope === "project" && isReadable(decisions.path)) {
    await decisions.update((state) => {
      state.decisions = state.decisions.filter((row) => !isItsRow(row) || row.verdict === "rejected");
    });
  }
  if (isReadable(switches.path)) {
    await switches.update((state) => {
      state.switches = state.switches.filter((row) => !isItsRow(row) || row.scope !== scope);
    });
  }
  return entry;
}
