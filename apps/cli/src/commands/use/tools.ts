import type { YardTool } from "@mcpyard/client";
import { printable } from "@mcpyard/core";
import type { Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note } from "../../terminal/output.js";
import { argumentNames, firstLine } from "./cells.js";
import { addListingOptions, type Listing, type ListingFlags, printListing } from "./listing.js";
import { printToolHelp } from "./tool-help.js";

export function define(command: Command, cli: Cli): void {
  addListingOptions(command)
    .argument("[tool]", "show this tool's description and arguments")
    .action((server: string | undefined, tool: string | undefined, flags: ListingFlags) =>
      server !== undefined && tool !== undefined
        ? printToolHelp(cli, server, tool, flags)
        : printListing(toolListing(server !== undefined), cli, server, flags),
    );
  addExamples(command, "tools", "tools fs", "tools fs read_text_file", "tools --refresh --json");
}

function toolListing(withArguments: boolean): Listing<YardTool> {
  return {
    noun: "tools",
    list: async (yard, options) =>
      (await yard.listTools(options)).map(({ name, server, tool, description = "", inputSchema }) => ({
        name,
        server,
        tool,
        description,
        inputSchema,
      })),
    header: ["TOOL", ...(withArguments ? ["ARGUMENTS"] : []), "DESCRIPTION"],
    row({ tool, description, inputSchema: { properties = {}, required = [] } }) {
      const names = withArguments ? [argumentNames(Object.keys(properties), required)] : [];
      return [tool, ...names, firstLine(description)];
    },
    explain(yard, server) {
      for (const { tool, action, reason } of yard.connection(server).catalogue.notes) {
        if (action !== "hidden") note(printable(`"${tool}" was ${action}: ${reason}`));
      }
      const overseer = yard.oversight.of(yard.connection(server));
      for (const { label, as, reason } of overseer?.withheld ?? [])
        note(printable(`"${label}" is ${as}: ${reason}`));
      if (overseer?.drift?.instructionsChanged)
        note("Its instructions are held: they have changed since it was pinned");
      if (overseer?.drift?.lines.length) note(`Review the changes with: ${commandFor("pin", server)}`);
    },
  };
}
