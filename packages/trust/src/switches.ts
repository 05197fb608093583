import type { ConfigOptions, Scope } from "@mcpyard/config";
import { resolveHost } from "@mcpyard/core";
import { findServer, unavailableError } from "./find.js";
import { loadServers, type ServerStatus, withNewChoices } from "./load-servers.js";
import { switchReader } from "./states.js";
import { switchStore } from "./stores.js";

export interface SwitchOptions extends ConfigOptions {
  /** Which entry, when several have the name. Default: the one in force. */
  scope?: Scope;
  /** For a server that is not this project's own: switch it in every project, not just this one. */
  everywhere?: boolean;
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
  const status = findServer(list, name, options.scope);
  if (status.state === "invalid" || (on && (status.state === "pending" || status.state === "rejected"))) {
    throw unavailableError(status);
  }
  const { entry } = status;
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
  return findServer(withNewChoices(list, options), name, scope);
}
