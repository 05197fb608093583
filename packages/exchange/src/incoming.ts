import { hasRelativePath, type ServerDefinition } from "@mcpyard/config";
import { type ClientName, clientFormat } from "@mcpyard/config/clients";
import { canonicalJson, type Host } from "@mcpyard/core";
import { type Switch, switchStore } from "@mcpyard/trust/choices";

/** Claude Desktop starts its servers outside any project, so a relative path must not come to mean a project's file. */
export function keepFolder(client: ClientName, definition: ServerDefinition, host: Host): ServerDefinition {
  const needsHome =
    client === "claude-desktop" && definition.cwd === undefined && hasRelativePath(definition, host.home);
  return needsHome ? { ...definition, cwd: "~" } : definition;
}

/** One of the original's switches. */
type Row = Pick<Switch, "name" | "project" | "on">;

/** The switches that keep a copy as on or off as its original, in each project. A later row wins. */
export function switchesForCopy(
  rows: readonly Row[],
  copy: { name: string; scope: string; project: string },
): Switch[] {
  const { name, scope, project } = copy;
  return rows
    .filter((row) => row.name === name && (scope === "user" || (row.project ?? project) === project))
    .toSorted((a, b) => Number(Boolean(a.project)) - Number(Boolean(b.project)))
    .map((row) => ({ name, scope, on: row.on, project: scope === "user" ? row.project : project }));
}

/** Call it before the entries are added, so that no copy is ever on without its switches. */
export async function addSwitches(rows: readonly Switch[], host: Host): Promise<void> {
  if (rows.length === 0) return;
  const subject = ({ name, scope, project }: Switch) => canonicalJson([name, scope, project ?? null]);
  await switchStore(host).update((state) => {
    state.switches = [...new Map([...state.switches, ...rows].map((row) => [subject(row), row])).values()];
  });
}

/** The switches of a client's server: the client's own for single projects, then ours if it was synced from there. */
export function switchesOf(client: ClientName, host: Host): Row[] {
  const own = (clientFormat(client).projectSwitches?.(host) ?? []).map((row) => ({ ...row, on: false }));
  const isSynced = client === "claude" || client === "claude-desktop";
  return [
    ...own,
    ...(isSynced
      ? switchStore(host)
          .read()
          .switches.filter((row) => row.scope === "claude")
      : []),
  ];
}
