import { SCOPES, type Scope } from "@mcpyard/config";
import { isRecord, printable } from "@mcpyard/core";
import { detailServer, findServer, loadServers, type ServerDetails, unavailableError } from "@mcpyard/trust";
import type { Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, print, printJson } from "../../terminal/output.js";
import { paint } from "../../terminal/style.js";
import { sharedTest } from "../share/which.js";
import { accountsOf } from "./accounts.js";
import { scopeOption } from "./scope-option.js";

export function define(command: Command, cli: Cli): void {
  command
    .argument("<server>")
    .addOption(scopeOption("which entry, when several have the name", SCOPES))
    .option("--json", "print JSON")
    .action(async (name: string, flags: { scope?: Scope; json?: boolean }) => {
      const list = loadServers(cli);
      const status = findServer(list, name, flags.scope);
      const account = (await accountsOf({ ...list, statuses: [status] }, cli)).get(status.entry);
      const shared = (await sharedTest(cli))(status.entry) || undefined;
      const details = { ...detailServer(status), account, shared };
      if (flags.json) printJson(details);
      else printDetails(details);
      if (status.state !== "enabled" && !flags.json) note(`\n${unavailableError(status).hintFor(cli.app)}`);
      for (const { entry, state } of list.statuses) {
        if (entry.name !== name || entry.scope === status.entry.scope) continue;
        note(`Also in ${entry.scope} scope (${state}): ${commandFor("get", name, { scope: entry.scope })}`);
      }
    });
  addExamples(command, "get github", "get github -s project --json");
}

function printDetails(
  details: ServerDetails & { account: string | undefined; shared: true | undefined },
): void {
  const { type, command, args, url, ...settings } = details.config ?? {};
  const fields: [string, unknown][] = [
    ["state", details.state],
    ["scope", details.scope],
    ["source", details.line ? `${details.source}:${details.line}` : details.source],
    ["type", type],
    [command ? "command" : "url", details.target],
    ["account", details.account],
    ["shared", details.shared && "yes"],
    ...Object.entries(settings),
    ["ignored", details.ignoredKeys?.join(", ") || undefined],
    ["digest", details.digest],
    ["problem", details.problem],
    ["warning", details.warnings],
  ];
  print(paint("bold", printable(details.name)));
  for (const [label, value] of fields) {
    const lines = isRecord(value)
      ? Object.entries(value).map(([key, item]) => `${key}=${isRecord(item) ? JSON.stringify(item) : item}`)
      : [value ?? []].flat();
    for (const line of lines) print(`  ${paint("dim", label.padEnd(15))}${printable(`${line}`)}`);
  }
}
