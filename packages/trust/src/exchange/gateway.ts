import { definitionReferences, escapeTemplate, type StdioDefinition } from "@mcpyard/config";
import { type ClientName, FOLDER_VARIABLES, OWN_SERVER_VARIABLES } from "@mcpyard/config/clients";
import type { Env } from "@mcpyard/core";
import type { ApprovedServer } from "../approved-server.js";

export const GATEWAY_NAME = "yard";

export interface GatewaySetting {
  readonly client: ClientName;
  readonly servers: readonly ApprovedServer[];
  readonly env: Env;
  /** The words that start mcpyard on this machine. */
  readonly program: readonly string[];
  /** The file is for other machines too, so it names no path of this one. */
  readonly isShared: boolean;
}

/** The entry that starts the gateway, with the environment that it needs to see the same servers. */
export function gatewayDefinition({
  client,
  servers,
  env,
  program,
  isShared,
}: GatewaySetting): StdioDefinition {
  const [command = "mcpyard", ...args] = isShared ? [] : program.map(escapeTemplate);
  const referred = servers
    .flatMap(({ definition }) => definitionReferences(definition))
    .flatMap(({ kind, name }) =>
      kind === "env" && /^\w+$/.test(name) && name !== "CLAUDE_PROJECT_DIR" ? name : [],
    );
  // Codex gives a server only the variables that are named. Gemini CLI withholds secret-looking ones,
  // and passes the reference itself for one that is unset.
  const forwarded = {
    codex: [...OWN_SERVER_VARIABLES, ...referred],
    gemini: referred.filter((name) => env[name] !== undefined),
  }[client as string];
  // A desktop application does not get the variables of the user's shell.
  const folders = isShared || client === "codex" ? [] : FOLDER_VARIABLES.filter((name) => env[name]);
  const pairs = [
    ...(forwarded ?? []).map((name) => [name, `\${${name}}`]),
    ...folders.map((name) => [name, escapeTemplate(env[name] as string)]),
  ];
  return { type: "stdio", command, args: [...args, "gateway"], env: Object.fromEntries(pairs) };
}
