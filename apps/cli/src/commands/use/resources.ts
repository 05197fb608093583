import type { YardResource, YardResourceTemplate } from "@mcpyard/client";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { firstLine } from "./cells.js";
import { addListingOptions, type Listing, type ListingFlags, printListing } from "./listing.js";

const listing: Listing<YardResource | YardResourceTemplate> = {
  noun: "resources",
  list: async (yard, options) =>
    (await Promise.all([yard.listResources(options), yard.listResourceTemplates(options)])).flat(),
  header: ["URI", "NAME", "DESCRIPTION"],
  row: (item) => ["uri" in item ? item.uri : item.uriTemplate, item.name, firstLine(item.description)],
};

export function define(command: Command, cli: Cli): void {
  addListingOptions(command).action((server: string | undefined, flags: ListingFlags) =>
    printListing(listing, cli, server, flags),
  );
  addExamples(command, "resources", "resources docs --json");
}
