import {
  findProject,
  type RemoteDefinition,
  resolveServer,
  type ServerDefinition,
  type ValidEntry,
} from "@mcpyard/config";
import { createAuth } from "@mcpyard/oauth";
import type { Cli } from "../../cli.js";
import { usageError } from "../../command.js";
import { ask, canAsk } from "../../terminal/prompt.js";

/** The secret that `--client-secret` stands for. Only that flag reads the variable, and for one entry. */
export async function readClientSecret(definition: ServerDefinition, cli: Cli): Promise<string> {
  if (definition.type === "stdio" || !definition.oauth?.clientId) {
    throw usageError(
      "--client-secret needs a client ID",
      "Add the server with --client-id, or set oauth.clientId.",
    );
  }
  const secret =
    cli.env.MCPYARD_CLIENT_SECRET?.trim() || (canAsk() && (await ask("Client secret:", { secret: true })));
  if (secret) return secret;
  throw usageError(
    "--client-secret was given no secret",
    "Type it at the prompt on a terminal, or set MCPYARD_CLIENT_SECRET. It is never taken from arguments.",
  );
}

/**
 * For `add --client-secret`. It asks for the secret now, so call it before saving the entry. Call the
 * function that it returns afterwards: that stores the secret, and sends nothing.
 */
export async function prepareClientSecret(
  { name, scope, definition }: Pick<ValidEntry, "name" | "scope" | "definition">,
  cli: Cli,
): Promise<() => Promise<void>> {
  const secret = await readClientSecret(definition, cli);
  const { root } = findProject(cli.cwd);
  // The secret is bound to the URL and the client, so a header's variable need not be set yet.
  const address = { ...definition, headers: {} };
  const resolved = await resolveServer(
    { name, scope, definition: address, folder: root, projectRoot: root },
    cli,
  );
  const { url, oauth } = resolved.definition as RemoteDefinition;
  const auth = createAuth(url, { ...cli, ...oauth, owner: { name, scope, project: root } });
  return () => auth.storeClientSecret(secret);
}
