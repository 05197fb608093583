import { definitionReferences, loadConfig } from "@mcpyard/config";
import { printable, YardError } from "@mcpyard/core";
import { maskText } from "@mcpyard/core/secrets";
import { assertSecretName, listSecrets, MAX_SECRET_BYTES, removeSecret, storeSecret } from "@mcpyard/manage";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples, usageError } from "../../command.js";
import { note, print, printJson } from "../../terminal/output.js";
import { ask, canAsk } from "../../terminal/prompt.js";
import { printTable } from "../../terminal/table.js";

export function define(command: Command, cli: Cli): void {
  command
    .command("set")
    .description("Store a secret, from stdin or a hidden prompt")
    .argument("<name>", "what entries call it, as ${secret:NAME} or ${NAME}")
    .option("--command <command>", "store no value, and run this at each start of a server")
    .allowExcessArguments()
    .action(async (name: string, flags: { command?: string }, { args }: Command) => {
      if (args.length > 1 || name.includes("="))
        throw usageError(
          "A secret is not given as an argument, which others can read",
          "Pipe it in, or type it when asked.",
        );
      assertSecretName(name);
      const source =
        flags.command === undefined ? { value: await readValue(name) } : { command: flags.command };
      await storeSecret(name, source, cli);
      print(`Stored the secret ${name}`);
      note(`Refer to it as \${secret:${name}}. A running server gets it at its next start.`);
    });
  command
    .command("list")
    .description("List the names of the stored secrets")
    .option("--json", "print JSON")
    .action((flags: { json?: boolean }) => {
      const users = usersOfSecrets(cli);
      const secrets = listSecrets(cli).map(({ name, command }) => ({
        name,
        command: command && maskText(command),
        usedBy: users(name),
      }));
      if (flags.json) return printJson(secrets);
      if (secrets.length === 0) return note("No secrets are stored. Store one with: mcpyard secret set NAME");
      const rows = secrets.map(({ name, command, usedBy }) => [
        name,
        usedBy.join(", ") || "-",
        command ?? "stored",
      ]);
      printTable(["NAME", "USED HERE BY", "FROM"], rows);
    });
  command
    .command("remove")
    .description("Delete a stored secret")
    .argument("<name>")
    .action(async (name: string) => {
      await removeSecret(name, cli);
      print(`Removed the secret ${name}`);
      const users = usersOfSecrets(cli)(name);
      if (users.length > 0) cli.logger.warn(printable(`Still referred to by: ${users.join(", ")}`));
    });
  addExamples(
    command,
    "secret set GITHUB_TOKEN",
    "secret set GITHUB_TOKEN --command 'gh auth token'",
    "secret list",
  );
}

async function readValue(name: string): Promise<string> {
  if (canAsk()) return (await ask(`Value of ${name}:`, { secret: true })).trim();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    // Past the limit by more than a line end, which is enough to have it refused.
    if (size > MAX_SECRET_BYTES + 8) break;
  }
  const text = Buffer.concat(chunks).toString();
  if (text.includes("\ufffd") && size <= MAX_SECRET_BYTES)
    throw new YardError("OPTION_INVALID", `The secret ${name} is not UTF-8 text, so it was not stored`);
  return size > MAX_SECRET_BYTES + 8 ? text : text.replace(/^\ufeff/, "").replace(/(\r?\n){1,4}$/, "");
}

/** The names of the entries here that refer to a secret. */
function usersOfSecrets(cli: Cli): (secret: string) => string[] {
  const users = new Map<string, Set<string>>();
  for (const { name: server, definition } of loadConfig(cli).entries) {
    for (const { name } of definition ? definitionReferences(definition) : [])
      users.set(name, (users.get(name) ?? new Set<string>()).add(server));
  }
  return (secret) => [...(users.get(secret) ?? [])];
}
