import { stopShared } from "@mcpyard/client/sharing";
import type { ConfigOptions, Scope, ValidEntry } from "@mcpyard/config";
import { resolveHost } from "@mcpyard/core";
import {
  findServer,
  loadServers,
  type ServerList,
  type ServerStatus,
  unavailableError,
} from "@mcpyard/trust";
import { switchReader, switchStore, withNewChoices } from "@mcpyard/trust/choices";

/** Which entry to switch, and for which projects. */
export interface SwitchOptions extends ConfigOptions {
  /** Which entry, when several have the name. Default: the one in force. */
  scope?: Scope;
  /** For a server that is not this project's own: switch it in every project, not just this one. */
  everywhere?: boolean;
}

/** The entry that a switch would turn. Throws for an invalid one, and for turning on one that is not approved. */
export function findSwitchable(list: ServerList, name: string, on: boolean, scope?: Scope): ValidEntry {
  const status = findServer(list, name, scope);
  if (status.state === "invalid" || (on && (status.state === "pending" || status.state === "rejected"))) {
    throw unavailableError(status);
  }
  return status.entry;
}

/**
 * Turns a server on or off without touching its file, and resolves to its new status. It approves
 * nothing: turning on a pending or rejected entry throws.
 */
export async function setServerEnabled(
  name: string,
  on: boolean,
  options: SwitchOptions = {},
): Promise<ServerStatus> {
  const list = loadServers(options);
  const entry = findSwitchable(list, name, on, options.scope);
  const { scope } = entry;
  const project =
    options.everywhere && scope !== "project" && scope !== "local" ? undefined : list.project.key;
  await switchStore(resolveHost(options)).update((state) => {
    state.switches = state.switches.filter(
      (row) => row.name !== name || row.scope !== scope || (project !== undefined && row.project !== project),
    );
    // A needless "on" is not stored, since it would override a later `disabled` in the file.
    const isOnAnyway = switchReader(state.switches.filter((row) => row.project === undefined))(entry);
    if (!on || !isOnAnyway) state.switches.push({ project, scope, name, on });
  });
  if (!on) await stopShared({ name, scope, project: project && list.project.root }, options);
  return findServer(withNewChoices(list, options), name, scope);
}
