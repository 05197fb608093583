import type { ConfigOptions } from "@mcpyard/config";
import type { Host } from "@mcpyard/core";
import {
  commandLine,
  type FlagValues,
  type ServerDescription,
  type ToolNames,
} from "@mcpyard/server-kit/description";
import type { ServerList } from "@mcpyard/trust";
import type { AgentAdapter } from "../adapters/adapter.js";

/** What the steps of planning share. */
export interface Planning {
  /** The launcher's own surroundings, but with the agent's `cwd`. */
  readonly host: Host;
  /** The agent's environment. */
  readonly env: Readonly<Record<string, string>>;
  readonly adapter: AgentAdapter;
  readonly list: ServerList;
  readonly sources: Pick<ConfigOptions, "mcpConfig" | "strictMcpConfig" | "sources" | "syncFromClaude">;
  /** The path of a private file that holds `text` while the agent runs. */
  file(name: string, text: string): string;
  warn(message: string): void;
}

/** A server that mcpyard serves itself. */
export interface OwnServer {
  readonly name: string;
  /** What follows `mcpyard` on its command line. */
  readonly args: readonly string[];
  /** Its tools, as far as they are known before it starts. */
  readonly tools: ToolNames;
  /** The variables that it needs besides the usual ones. */
  readonly variables: readonly string[];
  /** For the gateway: the configured servers behind it. */
  readonly behind?: readonly string[];
  /** For a bridge: the configured server that it stands for. */
  readonly standsFor?: string;
}

/** One of our servers, started with these flags. */
export function started<Key extends string>(
  description: ServerDescription<Key>,
  values: FlagValues<NoInfer<Key>>,
): Omit<OwnServer, "name"> {
  return { args: commandLine(description, values), tools: description.tools(values), variables: [] };
}
