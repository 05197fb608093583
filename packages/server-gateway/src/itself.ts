// A config that is synced from an agent usually names the gateway itself. Its command line gives that away
// before anything runs. Behind a wrapper script or a URL, its handshake does.
import { basename } from "node:path";
import type { Connection } from "@mcpyard/client";
import { type Host, sha256, VERSION, yardPaths } from "@mcpyard/core";
import type { GatewayOptions } from "./options.js";

/** Set for a gateway's servers. A gateway among them starts nothing until it is asked to list. */
export const NESTED_VARIABLE = "MCPYARD_IN_GATEWAY";

const PROGRAM = /^mcpyard(@[^/\\]*|\.(c?js|cmd|exe))?$/i;

/** Whether the entry runs `mcpyard gateway` on the config that this one reads. */
export function runsGateway({ definition }: Connection["server"]): boolean {
  if (definition.type !== "stdio") return false;
  const words = [definition.command, ...definition.args].flatMap((arg) => arg.split(/["'\s]+/));
  const program = words.findIndex((word) => PROGRAM.test(basename(word)));
  const rest = words.slice(program + 1);
  const command = rest.find((word, index) => /^(?!-|mcp$)./.test(word) && rest[index - 1] !== "--mcp-config");
  return program !== -1 && command === "gateway" && !rest.includes("--strict-mcp-config");
}

/** A version that is the same for gateways which read the same config, and for no other server. */
export function markedVersion(host: Host, project: string, options: GatewayOptions): string {
  const { mcpConfig = [], strictMcpConfig, sources = [] } = options;
  const config = strictMcpConfig ? mcpConfig : [yardPaths(host).configFile, project, sources];
  return `${VERSION}+${sha256(JSON.stringify(config)).slice(0, 12)}`;
}
