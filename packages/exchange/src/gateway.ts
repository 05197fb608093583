import { definitionReferences, type StdioDefinition } from "@mcpyard/config";
import {
  type ClientName,
  clientFormat,
  FOLDER_VARIABLES,
  OWN_SERVER_VARIABLES,
} from "@mcpyard/config/clients";
import { escapeTemplate, type Host } from "@mcpyard/core";
import type { ApprovedServer } from "@mcpyard/trust";

export const GATEWAY_NAME = "yard";

export interface GatewaySetting {
  readonly client: ClientName;
  readonly servers: readonly ApprovedServer[];
  readonly host: Host;
  /** The words that start mcpyard on this machine. */
  readonly program: readonly string[];
  /** The file is for other machines too, so it names no path of this one. */
  readonly isShared: boolean;
}

/** The entry that starts the gateway, with the environment that it needs to see the same servers. */
export function gatewayDefinition({
  client,
  servers,
  host: { env, app },
  program,
  isShared,
}: GatewaySetting): StdioDefinition {
  const { serverEnv = "all" } = clientFormat(client);
  const [command = app.name, ...args] = (isShared ? (app.command?.split(" ") ?? []) : program).map(
    escapeTemplate,
  );
  const referred = servers
    .flatMap(({ definition }) => definitionReferences(definition))
    .flatMap(({ kind, name }) =>
      kind === "env" && /^\w+$/.test(name) && name !== "CLAUDE_PROJECT_DIR" ? name : [],
    );
  const forwarded = {
    all: [],
    named: [...OWN_SERVER_VARIABLES, ...referred],
    // Such a client passes the reference itself for a variable that is unset.
    "no-secrets": referred.filter((name) => env[name] !== undefined),
  }[serverEnv];
  // A desktop application does not get the variables of the user's shell.
  const folders = isShared || serverEnv === "named" ? [] : FOLDER_VARIABLES.filter((name) => env[name]);
  const pairs = [
    ...forwarded.map((name) => [name, `\${${name}}`]),
    ...folders.map((name) => [name, escapeTemplate(env[name] as string)]),
  ];
  return { type: "stdio", command, args: [...args, "gateway"], env: Object.fromEntries(pairs) };
}
