import {
  definitionReferences,
  escapeTemplate,
  type ServerDefinition,
  type StdioDefinition,
} from "@mcpyard/config";
import type { ClientName } from "@mcpyard/config/clients";
import type { Env } from "@mcpyard/core";
import type { ApprovedServer } from "../approved-server.js";

export const GATEWAY_NAME = "yard";

const FOLDERS = ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR"];
const SESSION = ["MCPYARD_CREDENTIAL_STORE", "DBUS_SESSION_BUS_ADDRESS", "NODE_EXTRA_CA_CERTS"];
const PROXIES = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]);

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
    codex: [...FOLDERS, ...SESSION, ...PROXIES, ...referred],
    gemini: referred.filter((name) => env[name] !== undefined),
  }[client as string];
  // A desktop application does not get the variables of the user's shell.
  const folders = isShared || client === "codex" ? [] : FOLDERS.filter((name) => env[name]);
  const pairs = [
    ...(forwarded ?? []).map((name) => [name, `\${${name}}`]),
    ...folders.map((name) => [name, escapeTemplate(env[name] as string)]),
  ];
  return { type: "stdio", command, args: [...args, "gateway"], env: Object.fromEntries(pairs) };
}

/** Imported, it would make the gateway start itself. */
export function isGatewayEntry(definition: ServerDefinition): boolean {
  if (definition.type !== "stdio") return false;
  const words = [definition.command, ...definition.args];
  return words.some(
    (word, index) => word === "gateway" && /(^|[/\\])mcpyard(\.\w+|@.+)?$/.test(words[index - 1] ?? ""),
  );
}
