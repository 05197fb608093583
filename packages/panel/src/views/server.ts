import type { Connection, Yard } from "@mcpyard/client";
import type { ServerStatus } from "@mcpyard/trust";

/** Tells entries apart across readings of the files. Several can have one name. */
export function idOf({ entry }: ServerStatus): string {
  return JSON.stringify([entry.scope, entry.source, entry.path]);
}

/** The entry as it is now, unless it has been removed. */
export function currentStatus(yard: Yard, earlier: ServerStatus): ServerStatus | undefined {
  return yard.servers.statuses.find(
    (status) => status.entry.name === earlier.entry.name && idOf(status) === idOf(earlier),
  );
}

/** Only the entry in force has a connection. A pending entry must not get that of its namesake. */
export function connectionOf(yard: Yard, { state, entry }: ServerStatus): Connection | undefined {
  return state === "enabled" ? yard.findConnection(entry.name) : undefined;
}

/** Starts a server that is not running. A failure shows in its state. */
export function start(yard: Yard, { name }: Connection): Promise<unknown> {
  // Through the yard, which starts only some at a time.
  return yard.listTools({ server: name, refresh: true }).catch(() => {});
}
