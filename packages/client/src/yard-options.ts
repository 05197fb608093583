import type { ConfigOptions } from "@mcpyard/config";
import type { NamingOptions } from "@mcpyard/core/names";
import type { ApprovedServer } from "@mcpyard/trust";
import type { Notification } from "@modelcontextprotocol/client";
import type { ListKind } from "./catalogue/catalogue.js";
import type { Connection } from "./connection.js";
import type { ConnectionOptions, LogMessage } from "./options.js";

/** Where a yard finds its servers, how it connects to them, and how it names their tools. */
export interface YardOptions extends ConfigOptions, ConnectionOptions, NamingOptions {
  /** Follows the config, the trust files and sign-ins, and obeys `requestReconnect`. Default: false. */
  watch?: boolean;
  /** The servers to take, by name or by a test. Default: every approved one. */
  only?: readonly string[] | ((server: ApprovedServer) => boolean);
}

/** What a yard emits. */
export interface YardEvents {
  /** The connection's `state` or `error` has changed. */
  state: [connection: Connection];
  /** That list has changed, or has come or gone with its server. */
  catalogue: [connection: Connection, kind: ListKind];
  /** The files were read again, so `servers` is new. */
  config: [change: { added: readonly Connection[]; removed: readonly Connection[] }];
  resourceUpdated: [connection: Connection, uri: string];
  log: [connection: Connection, message: LogMessage];
  notification: [connection: Connection, notification: Notification];
}
