import { forgetShare } from "@mcpyard/client/sharing";
import { removeServer, type ServerEntry, WRITABLE_SCOPES, type WritableScope } from "@mcpyard/config";
import { errorMessage, type Host, printable, resolveHost, YardError } from "@mcpyard/core";
import { isLocalEntry, setPin } from "@mcpyard/policy";
import { findServer, type GateOptions, loadServers, type ServerList } from "@mcpyard/trust";
import { decisionStore, isStandIn, switchStore } from "@mcpyard/trust/choices";
import { type CleanUp, type CleanUpOptions, cleanUpAfter } from "./clean-up.js";

/** An entry in a file that can be edited. */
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
      `"${printable(name)}" comes from ${found.source}, which is only read from here`,
      {
        hint: "Remove it there.",
        remedy: { action: "disable", server: name, options: { everywhere: true } },
      },
    );
  }
  if (others.length === 0) return entry;
  const scopes = [entry, ...others].map((candidate) => candidate.scope);
  throw new YardError(
    "SERVER_AMBIGUOUS",
    `"${printable(name)}" exists in several scopes: ${scopes.join(", ")}`,
    {
      remedy: { action: "remove", server: name, options: { scope: entry.scope } },
    },
  );
}

/** Which scope to remove an entry from. */
export interface RemoveOptions extends GateOptions, CleanUpOptions {
  /** Which entry, when several have the name. */
  scope?: WritableScope | undefined;
}

/** The entry that was removed, and what went with it. */
export interface Removal extends CleanUp {
  readonly entry: RemovableEntry;
}

/** Removes an entry from its file, with its approval, on/off choices, pin, sharing, sign-in and bundle. A rejection stays. */
export async function forgetServer(name: string, options: RemoveOptions = {}): Promise<Removal> {
  const host = resolveHost(options);
  const list = options.list ?? loadServers(options);
  const entry = findRemovable(list, name, options.scope);
  const { scope } = entry;
  // An approved entry that has gone from a sound file leaves only its choices to forget.
  const hasGone = isStandIn(entry) && !list.gaps.some(({ problem }) => problem.source === entry.source);
  if (!hasGone) await removeServer(name, { ...host, scope });
  const isItsRow = (row: { name: string; project?: string | undefined }) =>
    row.name === name && (scope === "user" || row.project === list.project.key);
  const isReadable = (path: string) => !list.problems.some((problem) => problem.source === path);
  const [decisions, switches] = [decisionStore(host), switchStore(host)];
  if (scope === "project" && isReadable(decisions.path)) {
    await decisions.update((state) => {
      state.decisions = state.decisions.filter((row) => !isItsRow(row) || row.verdict === "rejected");
      for (const row of state.decisions.filter(isItsRow)) delete row.wasApproved;
    });
  }
  if (isReadable(switches.path)) {
    await switches.update((state) => {
      state.switches = state.switches.filter((row) => !isItsRow(row) || row.scope !== scope);
    });
  }
  if (list.statuses.every((status) => !sharesPin(status.entry, entry))) await dropPin(entry, host);
  // Or a later entry of that name, which an agent may add, would be shared.
  if (list.statuses.every((status) => status.entry === entry || status.entry.name !== name))
    await forgetShare(entry, host).catch((error) => host.logger.warn(errorMessage(error)));
  return { entry, ...(await cleanUpAfter([entry], "removed", options)) };
}

/** The user's entries of one name share a pin, whichever file they are in. */
function sharesPin(other: ServerEntry, entry: RemovableEntry): boolean {
  const isElsewhere = !WRITABLE_SCOPES.some((own) => own === other.scope);
  return (
    entry.scope !== "project" &&
    isElsewhere &&
    other.name === entry.name &&
    isLocalEntry(other) === isLocalEntry(entry)
  );
}

/** The entry has gone already, so a file of pins that cannot be read is only warned of. */
async function dropPin(entry: RemovableEntry, host: Host): Promise<void> {
  await setPin(entry, undefined, host).catch((error) => host.logger.warn(errorMessage(error)));
}
