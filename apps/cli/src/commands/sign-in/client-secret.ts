import type { ServerDefinition } from "@mcpyard/config";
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
