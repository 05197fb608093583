import { type Host, resolveHost } from "@mcpyard/core";
import { CLI_APP } from "./app.js";
import { stderrLogger } from "./terminal/output.js";

/** What every command is given. It is also the options object that the libraries take. */
export interface Cli extends Host {
  /** From `--mcp-config`; filled in before the command's action runs. */
  mcpConfig: string[];
  /** From `--strict-mcp-config`. */
  strictMcpConfig: boolean;
}

export function createCli(): Cli {
  return { ...resolveHost({ logger: stderrLogger, app: CLI_APP }), mcpConfig: [], strictMcpConfig: false };
}
