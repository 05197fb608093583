// A config that is synced from an agent usually names the gateway itself. Its command line gives that away
// before anything runs. Behind a wrapper script or a URL, its handshake does.
import { type Host, sha256, yardPaths } from "@mcpyard/core";
import type { GatewayOptions } from "./options.js";

/** Set for a gateway's servers. A gateway among them starts nothing until it is asked to list. */
export const NESTED_VARIABLE = "MCPYARD_IN_GATEWAY";

/** A version that is the same for gateways which read the same config, and for no other server. */
export function markedVersion(host: Host, project: string, options: GatewayOptions): string {
  const { mcpConfig = [], strictMcpConfig, sources = [] } = options;
  const config = strictMcpConfig ? mcpConfig : [yardPaths(host).configFile, project, sources];
  return `${host.app.version}+${sha256(JSON.stringify(config)).slice(0, 12)}`;
}
