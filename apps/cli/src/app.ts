import { type App, type CommandRemedy, MCPYARD, remedyCommand } from "@mcpyard/core";
import { flagName } from "@mcpyard/server-kit/description";

/** The libraries' options that are not set by a flag of the same name. */
const SPELLINGS: Record<string, string> = {
  "ifExists replace": "--force",
  "prefix false": "--no-prefix",
  allowedHosts: "--allowed-host",
  allowedOrigins: "--allowed-origin",
  exportToFiles: "--write",
  issuer: "--oauth-issuer",
  maxMessageBytes: "MCPYARD_MAX_MESSAGE_BYTES",
  settings: "--set",
  startTimeoutMs: "MCPYARD_START_TIMEOUT_MS",
  syncFromClaude: "mcpyard sync on",
  token: "--token-file",
};

/** mcpyard as a command, whose users set options by flags. */
export const CLI_APP: App = {
  ...MCPYARD,
  spellOption: (option, value) =>
    SPELLINGS[`${option} ${value}`] ?? [SPELLINGS[option] ?? flagName(option), value ?? []].flat().join(" "),
};

/** A command line to suggest, safe to paste whatever the name holds. */
export function commandFor(
  action: CommandRemedy["action"],
  server: string,
  options?: CommandRemedy["options"],
): string {
  return remedyCommand({ action, server, options }, CLI_APP) as string;
}
