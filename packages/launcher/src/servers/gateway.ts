// What a gateway needs in order to see the same servers as the launcher that injected it.
import {
  definitionReferences,
  entryJson,
  inheritedNames,
  isInlineJson,
  namesInCommand,
  type ServerDefinition,
} from "@mcpyard/config";
import { clientFormat } from "@mcpyard/config/clients";
import { gatewayDescription } from "@mcpyard/server-gateway/description";
import type { ApprovedServer } from "@mcpyard/trust";
import { type EntrySettings, type OwnServer, type Planning, started } from "./context.js";

/** The servers that a launch reaches through mcpyard. */
export interface Reach {
  readonly sources: Planning["sources"];
  /** Those that have a bridge of their own. */
  readonly bridged: readonly string[];
  /** Absent if servers that are approved later may join. */
  readonly only: readonly string[] | undefined;
  readonly exclude: readonly string[];
  readonly defer: boolean | undefined;
}

/** Planning, once the sources that bridges read are settled. */
export interface Bridging extends Planning {
  /** The arguments that name those sources. */
  sourceArgs(): readonly string[];
}

export function bridgingWith(planning: Planning, sources: Planning["sources"]): Bridging {
  let args: string[] | undefined;
  return { ...planning, sources, sourceArgs: () => (args ??= argsFor(sources, planning)) };
}

/** The server `ours`, with its own tool names, as the agent's entry `name`. */
export function bridge(
  name: string,
  ours: string,
  { variables, timeout, alwaysLoad }: EntrySettings & Pick<OwnServer, "variables">,
  { sourceArgs }: Bridging,
): OwnServer {
  const { args, tools } = started(gatewayDescription, { only: ours, prefix: false });
  const settings = { timeout, alwaysLoad };
  return { name, standsFor: ours, args: [...args, ...sourceArgs()], tools, variables, settings };
}

/** What a bridge takes from its server's entry. */
export function needsOf(server: Entry, planning: Planning) {
  const { definition } = server;
  return {
    variables: () => forwardedFor(server, planning),
    timeout: definition.timeout,
    alwaysLoad: definition.alwaysLoad,
  };
}

/** The agent tools, and the servers that have no bridge: those `behind` it, and any that arrive later. */
export function gatewayServer(
  name: string,
  behind: readonly ApprovedServer[],
  reach: Reach,
  bridging: Bridging,
): OwnServer {
  const { only, exclude, bridged, defer } = reach;
  const { args, tools } = started(gatewayDescription, { only, exclude: [...exclude, ...bridged], defer });
  return {
    name,
    args: [...args, ...bridging.sourceArgs()],
    tools,
    variables: () => behind.flatMap((server) => forwardedFor(server, bridging)),
    behind: behind.map((server) => server.name),
  };
}

const serverFile = (servers: Iterable<readonly [string, ServerDefinition]>) =>
  JSON.stringify({
    mcpServers: Object.fromEntries(
      [...servers].map(([name, definition]) => [name, entryJson({ definition, extras: {} })]),
    ),
  });

/** The sources, with servers that are in none of our files laid over them. */
export function adoptedSource(sources: Planning["sources"], adopted: ReadonlyMap<string, ServerDefinition>) {
  return adopted.size > 0
    ? { ...sources, mcpConfig: [...(sources.mcpConfig ?? []), serverFile(adopted)] }
    : sources;
}

/** Servers that are in no file are put in one, since they may hold secrets. */
function argsFor(sources: Planning["sources"], { list, file }: Planning): string[] {
  const supplied = list.approved.filter(({ scope }) => scope === "host");
  const configs = [
    ...(supplied.length > 0 ? [serverFile(supplied.map(({ name, definition }) => [name, definition]))] : []),
    ...(sources.mcpConfig ?? []),
  ];
  return [
    ...configs.map(
      (config, index) =>
        `--mcp-config=${isInlineJson(config) ? file(`mcp-config-${index}.json`, config) : config}`,
    ),
    ...(sources.strictMcpConfig ? ["--strict-mcp-config"] : []),
  ];
}

type Entry = Pick<ApprovedServer, "name" | "scope" | "definition">;

/** The variables that an agent which strips its servers' environment must pass on for an entry. */
export function forwardedFor(server: Entry, { adapter, restrictions, env }: Planning): string[] {
  if (clientFormat(adapter.format).serverEnv !== "named") return variablesOf(server);
  return [...variablesOf(server), ...inheritedNames(server, restrictions.inheritEnvOf(server.name), env)];
}

/** The variables that an entry refers to. */
export function variablesOf({ definition }: Pick<ApprovedServer, "definition">): string[] {
  const helper = definition.type === "stdio" ? "" : (definition.headersHelper ?? "");
  const referred = definitionReferences(definition).filter(({ kind }) => kind === "env");
  return [...referred.map(({ name }) => name), ...namesInCommand(helper)];
}
