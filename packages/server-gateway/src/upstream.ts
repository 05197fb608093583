import type { Connection, ListOptions, Yard } from "@mcpyard/client";

/** The servers behind a gateway. */
export interface Upstream {
  readonly yard: Yard;
  /** The options of every listing. */
  readonly listing: ListOptions;
  /** The one server of a plain bridge. Throws if it may not run. */
  readonly bridged: (() => Connection) | undefined;
}
