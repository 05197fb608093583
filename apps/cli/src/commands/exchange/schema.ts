import { installJsonSchema, userConfigJsonSchema } from "@mcpyard/config/json-schema";
import { printable } from "@mcpyard/core";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { print, printJson } from "../../terminal/output.js";

export function define(command: Command, cli: Cli): void {
  command
    .option("--write", "save it beside the user config, and point the config's $schema at it")
    .action(async ({ write }: { write?: boolean }) => {
      const schema = userConfigJsonSchema();
      if (!write) return printJson(schema);
      const { schemaFile, configFile } = await installJsonSchema(schema, cli);
      print(printable(`Saved the schema as ${schemaFile}`));
      print(printable(`Editors now complete and check ${configFile}`));
    });
  addExamples(command, "schema --write", "schema > mcpyard.schema.json");
}
