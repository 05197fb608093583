import { printable, yardPaths } from "@mcpyard/core";
import { readSettings } from "@mcpyard/launcher";
import {
  addToSetting,
  listSettings,
  type SettingChange,
  setSetting,
  settingKeys,
  showSetting,
  unsetSetting,
} from "@mcpyard/manage/settings";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, print, printJson } from "../../terminal/output.js";
import { printTable } from "../../terminal/table.js";
import { followInBridges } from "../exchange/bridges.js";

export function define(command: Command, cli: Cli): void {
  const edit =
    (change: typeof setSetting, done: string, withValues = done) =>
    async (typed: string, given: string[]) => {
      // As npm takes it, and as `list` prints it.
      const [, key = typed, joined] = /^([^=]*)=(.*)$/s.exec(typed) ?? [];
      const words = joined === undefined ? given : [joined, ...given];
      const options = { ...cli, agents: builtInAgents() };
      report(key, words.length > 0 ? withValues : done, await change(key, words, options));
      // A server may now inherit more, or be shared.
      if (key.startsWith("policy")) await followInBridges(undefined, cli);
    };
  const onSetting = (name: string, description: string) =>
    command.command(name).description(description).argument("<setting>", "a key, such as log.arguments");

  onSetting("set", "Change one setting")
    .argument("[value...]", "one word, a word for each item of a list, or JSON for a list or a group")
    .action(edit(setSetting, "Set"));
  onSetting("add", "Add items to a list")
    .argument("[value...]", "the items. Put -- before one that begins with a dash")
    .action(edit(addToSetting, "Added to"));
  onSetting("unset", "Remove a setting, or some items of a list")
    .alias("delete")
    .argument("[value...]", "remove only these items")
    .action(edit(unsetSetting, "Unset", "Removed from"));
  onSetting("get", "Show one setting, with secrets masked")
    .option("--json", "print JSON")
    .action((typed: string, flags: { json?: boolean }) => {
      const [key = ""] = typed.split("=");
      const value = showSetting(key, cli);
      if (value === undefined) {
        note(`${key} is not set`);
        process.exitCode = 1;
      } else if (flags.json || typeof value === "object") printJson(value);
      else print(printable(`${value}`));
    });
  command
    .command("list")
    .description("List what is set, with secrets masked")
    .option("--all", "list every key that can be set, with its meaning")
    .option("--json", "print JSON")
    .action((flags: { all?: boolean; json?: boolean }) =>
      flags.all ? printKeys(flags) : printSet(cli, flags),
    );
  command
    .command("path")
    .description("Print the path of the user config")
    .action(() => print(printable(yardPaths(cli).configFile)));
  addExamples(
    command,
    "config add mcp.skills.dirs ~/.claude/skills",
    "config set mcp.gateway.defer true",
    "config set profiles.review.provider claude-code",
    "config set profiles.review.servers fs github",
    "config unset profiles.review",
    "config list --all",
  );
}

function builtInAgents() {
  const { profiles } = readSettings({ profiles: [] });
  return profiles.flatMap((one) => (one.problem ? [] : { command: one.id, provider: one.profile.provider }));
}

function report(key: string, done: string, { file, changed }: SettingChange): void {
  print(printable(changed ? `${done} ${key} in ${file}` : `Nothing to change for ${key} in ${file}`));
}

function printKeys({ json }: { json?: boolean }): void {
  const keys = settingKeys();
  if (json) printJson(keys);
  else
    printTable(
      ["KEY", "MEANING"],
      keys.map(({ key, description = "" }) => [key, description]),
    );
}

function printSet(cli: Cli, { json }: { json?: boolean }): void {
  const settings = listSettings(cli);
  const lines = Object.entries(settings).map(([key, value]) =>
    printable(`${key}=${typeof value === "string" ? value : JSON.stringify(value)}`),
  );
  if (json) printJson(settings);
  else if (lines.length > 0) print(lines.join("\n"));
  else note("Nothing is set. See what can be with: mcpyard config list --all");
}
