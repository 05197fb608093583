import type { ConfigOptions, InheritEnv, Scope, ServerDefinition } from "@mcpyard/config";
import type { Host } from "@mcpyard/core";
import type { YardServer } from "@mcpyard/server-kit";
import {
  commandLine,
  type FlagValues,
  type ServerDescription,
  type ToolNames,
} from "@mcpyard/server-kit/description";
import type { ServerList } from "@mcpyard/trust";
import type { AgentAdapter, AgentPlace } from "../adapters/adapter.js";

/** Which servers a policy concerns. */
export interface Restrictions {
  /** Whether a rule, a pin or a sandbox concerns a server, which must then be reached through a bridge. */
  concerns(server: { name: string; scope: Scope }): boolean;
  /** The secrets that the policy passes to a server. */
  inheritEnvOf(server: string): InheritEnv;
  /** Whether a rule denies, or asks for, a tool of one of our own servers. */
  concernsOwn(server: OwnServer): boolean;
  /** Whether one concerns every server, whatever its name. */
  readonly concernsAll: boolean;
  /** The names and patterns that restricting rules are written for. */
  readonly named: readonly string[];
}

/** What the steps of planning share. */
export interface Planning {
  /** The launcher's own surroundings, but with the agent's `cwd`. */
  readonly host: Host;
  /** The agent's environment. */
  readonly env: Readonly<Record<string, string>>;
  /** The variables that take our servers back to the user's folders. */
  readonly movedFolders: Readonly<Record<string, string>>;
  readonly adapter: AgentAdapter;
  readonly place: AgentPlace;
  readonly list: ServerList;
  readonly restrictions: Restrictions;
  /** The profile's `servers`. */
  readonly selection: readonly string[] | undefined;
  isSelected(name: string): boolean;
  /** The command that runs mcpyard. */
  mcpyard(): readonly string[];
  readonly sources: Pick<ConfigOptions, "mcpConfig" | "strictMcpConfig" | "sources" | "syncFromClaude">;
  /** The path of a private file that holds `text` while the agent runs. */
  file(name: string, text: string): string;
  warn(message: string): void;
}

/** How the launching process can serve a server. With neither `create` nor `bridgeTo`, it is the gateway. */
export interface Hosted {
  create?(host: Host): Promise<YardServer>;
  readonly bridgeTo?: string;
  /** The keys of its entry that do not depend on the transport. */
  readonly settings: EntrySettings;
}

export type EntrySettings = Pick<ServerDefinition, "timeout" | "alwaysLoad">;

/** A server that mcpyard serves itself. */
export interface OwnServer {
  readonly name: string;
  /** What follows `mcpyard` on its command line. */
  readonly args: readonly string[];
  /** Its tools, as far as they are known before it starts. */
  readonly tools: ToolNames;
  /** The variables that it needs besides the usual ones, as a process of its own. */
  variables(): readonly string[];
  /** For the gateway: the configured servers behind it. */
  readonly behind?: readonly string[];
  /** For a bridge: the configured server that it stands for. */
  readonly standsFor?: string;
  readonly settings?: EntrySettings;
  /** For an in-tree server that needs no process of its own. */
  readonly create?: Hosted["create"];
}

/** One of our servers, started with these flags. */
export function started<Key extends string>(
  description: ServerDescription<Key>,
  values: FlagValues<NoInfer<Key>>,
): Omit<OwnServer, "name"> {
  return { args: commandLine(description, values), tools: description.tools(values), variables: () => [] };
}
