import { describeTarget, parseEntry, WRITABLE_SCOPES, type WritableScope } from "@mcpyard/config";
import { explainError, printable } from "@mcpyard/core";
import { saveServer } from "@mcpyard/manage";
import { findServer, loadServers, unavailableError } from "@mcpyard/trust";
import type { Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { note, print } from "../../terminal/output.js";
import { followInBridges } from "../exchange/bridges.js";
import { readClientSecret } from "../sign-in/client-secret.js";
import { CLIENT_SECRET_HELP } from "../wording.js";
import { reportCleanUp } from "./clean-up.js";
import { scopeOption } from "./scope-option.js";

export interface AddFlags {
  scope: WritableScope;
  force?: boolean;
  clientSecret?: boolean;
}

/** The options that `add` and `add-json` share. */
export function addAddingOptions(command: Command): void {
  command
    .addOption(
      scopeOption("local: you, here; project: .mcp.json; user: you, everywhere", WRITABLE_SCOPES).default(
        "local",
      ),
    )
    .option("--client-secret", CLIENT_SECRET_HELP)
    .option("-f, --force", "replace a server of that name in that scope");
}

/** Saves an entry, then says what stands between it and running. */
export async function saveEntry(
  name: string,
  entry: unknown,
  { scope, force, clientSecret }: AddFlags,
  cli: Cli,
): Promise<void> {
  const { definition, warnings } = parseEntry(entry);
  const { file, ...cleanUp } = await saveServer(name, entry, {
    ...cli,
    scope,
    ifExists: force ? "replace" : "fail",
    clientSecret: clientSecret ? await readClientSecret(definition, cli) : undefined,
  });
  print(
    printable(`Added ${definition.type} server "${name}" to ${scope} scope: ${describeTarget(definition)}`),
  );
  print(printable(`File: ${file}`));
  reportCleanUp(cleanUp);
  if (scope !== "project") await followInBridges(name, cli, { isNew: true });
  for (const { message } of warnings) cli.logger.warn(message);

  // Claude's entries rank lowest, so they cannot change the answer and need not be read.
  const status = findServer(loadServers({ ...cli, syncFromClaude: false }), name, scope);
  if (status.state === "pending")
    note(`It is pending approval. To review and approve it: ${commandFor("approve", name)}`);
  else if (status.state !== "enabled") cli.logger.warn(explainError(unavailableError(status), cli.app));
}
