import { signIn } from "@mcpyard/client/auth";
import { printable } from "@mcpyard/core";
import { loadServers, requireApproved } from "@mcpyard/trust";
import type { Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, print } from "../../terminal/output.js";
import { CLIENT_SECRET_HELP } from "../wording.js";
import { readClientSecret } from "./client-secret.js";
import { instruct } from "./instructions.js";

interface Flags {
  force?: boolean;
  browser: boolean;
  device?: boolean;
  clientSecret?: boolean;
}

export function define(command: Command, cli: Cli): void {
  command
    .argument("<server>")
    .option("-f, --force", "sign in again even if the stored sign-in works")
    .option("--no-browser", "print the address instead of opening it")
    .option("--device", "sign in by entering a short code on any device")
    .option("--client-secret", CLIENT_SECRET_HELP)
    .action(async (name: string, { force, browser, device, clientSecret }: Flags) => {
      const server = requireApproved(loadServers(cli), name);
      const stop = new AbortController();
      const { outcome, scopes, signedInAs } = await signIn(server, {
        ...cli,
        force,
        device,
        clientSecret: clientSecret ? await readClientSecret(server.definition, cli) : undefined,
        openBrowser: browser,
        signal: stop.signal,
        onPrompt: (prompt) => instruct(name, prompt, browser, stop),
      }).finally(() => stop.abort());
      const isNew = outcome === "signed-in";
      const account = signedInAs ? ` as ${signedInAs}` : "";
      const granted = scopes.length > 0 ? ` (scopes: ${scopes.join(" ")})` : "";
      print(printable(`${isNew ? "Signed" : "Already signed"} in to "${name}"${account}${granted}`));
      if (!isNew) note(`To sign in again: ${commandFor("login", name, { force: true })}`);
    });
  addExamples(command, "login notion", "login notion --no-browser", "login corp --client-secret");
}
