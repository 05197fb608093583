import {
  definitionReferences,
  runsGateway,
  type Scope,
  type ServerDefinition,
  type StdioDefinition,
} from "@mcpyard/config";
import {
  bridgeArguments,
  bridgeTarget,
  type ClientName,
  clientFormat,
  FOLDER_VARIABLES,
  NETWORK_VARIABLES,
  OWN_SERVER_VARIABLES,
} from "@mcpyard/config/clients";
import { escapeTemplate, type Host } from "@mcpyard/core";
import { literalValues } from "./desktop.js";

export const GATEWAY_NAME = "yard";

/** How a client is to start our gateway. */
export interface Launch {
  readonly client: ClientName;
  readonly host: Host;
  /** The words that start the app on this machine. Default: its command. */
  readonly program?: readonly string[] | undefined;
  /** The file is for other machines too, so it names no path of this one. */
  readonly isShared?: boolean;
  /** The project to serve, wherever the client starts it. */
  readonly project?: string | undefined;
  /** The variables that its servers inherit, by name. */
  readonly inherited?: readonly string[];
  /** More variables, as templates. */
  readonly env?: Readonly<Record<string, string>>;
}

/** One entry of ours, which a bridge reaches whatever else has its name. */
export interface Bridged {
  readonly name: string;
  readonly scopes: readonly Scope[];
  readonly definition: ServerDefinition;
  /** The entry's own `disabled` is for our faces: the client has an off switch of its own. */
  readonly turnOn?: boolean | undefined;
}

/** The entry that serves all of these servers. */
export function gatewayDefinition(servers: readonly ServerDefinition[], launch: Launch): StdioDefinition {
  return ownEntry(["gateway"], servers, launch);
}

/** The entry that serves one server, with its own tool names. */
export function bridgeDefinition(
  { name, scopes, definition, turnOn }: Bridged,
  launch: Launch,
): StdioDefinition {
  return ownEntry([...bridgeArguments(name, scopes), ...(turnOn ? ["--turn-on"] : [])], [definition], launch);
}

/** Whether a client's entry is a bridge or the gateway. */
export function leadsToUs(definition: ServerDefinition | undefined): boolean {
  return definition !== undefined && (bridgeTarget(definition) !== undefined || runsGateway(definition));
}

function ownEntry(words: string[], servers: readonly ServerDefinition[], launch: Launch): StdioDefinition {
  const { host, program, isShared, project } = launch;
  const start = (isShared ? undefined : program) ?? host.app.command?.split(" ") ?? [host.app.name];
  const all = [...start, ...words, ...(project && !isShared ? ["--project", project] : [])];
  const [command = "", ...args] = all.map(escapeTemplate);
  return { type: "stdio", command, args, env: { ...environment(servers, launch), ...launch.env } };
}

/** What the gateway needs in order to see the same servers, and would not get from the client. */
function environment(
  servers: readonly ServerDefinition[],
  { client, host, isShared, inherited = [] }: Launch,
) {
  const { serverEnv = "all", isDesktop } = clientFormat(client);
  const referred = servers
    .flatMap((definition) => definitionReferences(definition))
    .flatMap(({ kind, name }) =>
      kind === "env" && /^\w+$/.test(name) && name !== "CLAUDE_PROJECT_DIR" ? name : [],
    )
    .concat(isShared ? [] : inherited);
  const forward = (names: readonly string[]) =>
    Object.fromEntries(names.map((name) => [name, `\${${name}}`]));
  if (serverEnv === "named") return forward([...OWN_SERVER_VARIABLES, ...referred]);

  // For a variable that is unset, such a client would pass the reference itself.
  const isSet = (name: string) => host.env[name] !== undefined;
  const withheld = serverEnv === "no-secrets" ? [...NETWORK_VARIABLES, ...referred] : [];
  // The keychain's bus, if its address outlasts this session.
  const bus = /^unix:path=[^,]+$/.test(host.env.DBUS_SESSION_BUS_ADDRESS ?? "")
    ? ["DBUS_SESSION_BUS_ADDRESS"]
    : [];
  const carried = [...FOLDER_VARIABLES, ...(isDesktop ? [...NETWORK_VARIABLES, ...bus] : [])];
  return { ...forward(withheld.filter(isSet)), ...(isShared ? {} : literalValues(carried, host)) };
}
