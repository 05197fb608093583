import { text } from "node:stream/consumers";
import { parseEntryText } from "@mcpyard/config";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { type AddFlags, addAddingOptions, saveEntry } from "./adding.js";

export function define(command: Command, cli: Cli): void {
  command
    .argument("<name>", "what to call the server")
    .argument("<json>", "an entry as in .mcp.json, or - to read it from stdin")
    .action(async (name: string, json: string, flags: AddFlags) =>
      saveEntry(name, parseEntryText(json === "-" ? await text(process.stdin) : json, name), flags, cli),
    );
  addAddingOptions(command);
  addExamples(
    command,
    `add-json weather '{"type":"http","url":"https://weather.example/mcp"}'`,
    "add-json -s user db - < entry.json",
  );
}
