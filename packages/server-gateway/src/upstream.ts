import { type Connection, type ListKind, type ListOptions, timeLeft, type Yard } from "@mcpyard/client";
import type { YardError } from "@mcpyard/core";
import type { Call } from "@mcpyard/server-kit";
import type { Clients } from "./clients.js";

/** The servers behind one gateway or bridge. Several of those can share a yard. */
export interface Upstream {
  readonly yard: Yard;
  readonly clients: Clients;
  /** Whether the server of that name is one of them, or would be if it could run. */
  serves(name: string): boolean;
  /** How long a listing waits for a server. */
  readonly waitMs: number;
  /** The one server of a plain bridge. Throws if it may not run. */
  readonly bridged: (() => Connection) | undefined;
}

export function connectionsOf({ yard, serves }: Upstream): Connection[] {
  return yard.connections().filter(({ name }) => serves(name));
}

/** An error as the client behind a request may read it. */
export function errorFor<Thrown>({ yard, clients }: Upstream, call: Call, error: Thrown): Thrown {
  return yard.oversight.errorFor({ via: "gateway", isGuest: clients.isGuest(call) }, error) as Thrown;
}

/** One list for a client, and how long it holds. A bridge with nothing to show fails, and says why. */
export async function listFor<Item>(
  upstream: Upstream,
  call: Call,
  kind: ListKind,
  list: (options: ListOptions) => Promise<Item[]>,
): Promise<{ items: Item[]; ttlMs: number }> {
  const { clients, serves, waitMs, bridged } = upstream;
  clients.meet(call);
  let failure: YardError | undefined;
  const onError = (error: YardError) => {
    failure = error;
  };
  const items = await list({ only: serves, waitMs, onError });
  if (bridged && !bridged().catalogue[kind] && failure) throw failure;
  const times = connectionsOf(upstream).map(({ catalogue }) => timeLeft(catalogue, kind));
  return { items, ttlMs: kind.startsWith("resource") ? 0 : Math.min(...times) };
}
