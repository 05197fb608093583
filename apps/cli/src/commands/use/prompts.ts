import type { Yard, YardPrompt } from "@mcpyard/client";
import { didYouMean, printable, YardError } from "@mcpyard/core";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { printJson } from "../../terminal/output.js";
import { parseArguments, type TypedBy } from "./arguments.js";
import { argumentNames, firstLine } from "./cells.js";
import { printContent } from "./content.js";
import { addListingOptions, type Listing, type ListingFlags, printListing } from "./listing.js";
import { withRequest, withYard } from "./with-yard.js";

const listing: Listing<YardPrompt> = {
  noun: "prompts",
  list: (yard, options) => yard.listPrompts(options),
  header: ["PROMPT", "ARGUMENTS", "DESCRIPTION"],
  row({ prompt, description, arguments: args = [] }) {
    const required = args.flatMap((arg) => (arg.required ? arg.name : []));
    return [
      prompt,
      argumentNames(
        args.map((arg) => arg.name),
        required,
      ),
      firstLine(description),
    ];
  },
};

export function define(command: Command, cli: Cli): void {
  addListingOptions(command)
    .argument("[prompt]", "print this prompt instead of the list")
    .argument("[key=value...]", "the prompt's arguments")
    .action(
      (server: string | undefined, prompt: string | undefined, pairs: string[], flags: ListingFlags) => {
        if (server === undefined || prompt === undefined) return printListing(listing, cli, server, flags);
        const typedBy = parseArguments(pairs);
        return withYard(cli, server, async (yard) => {
          const result = await fillIn(yard, server, prompt, typedBy);
          if (flags.json) printJson(result);
          else printContent(result.messages.map((message) => message.content));
        });
      },
    );
  addExamples(command, "prompts", "prompts docs", "prompts docs review language=go");
}

function fillIn(yard: Yard, server: string, prompt: string, typedBy: TypedBy) {
  const connection = yard.connection(server);
  return withRequest(connection, `Getting ${prompt}`, async (options) => {
    await connection.connect("prompts");
    const prompts = await connection.list("prompts");
    const found = prompts.find(({ name }) => name === prompt);
    if (found) {
      const text = { type: "string" };
      const properties = Object.fromEntries((found.arguments ?? []).map(({ name }) => [name, text]));
      const given = Object.entries(typedBy({ properties }));
      return connection.getPrompt(
        prompt,
        Object.fromEntries(given.map(([key, value]) => [key, asText(value)])),
        options,
      );
    }
    const names = prompts.map(({ name }) => name);
    const hint = didYouMean(prompt, names);
    throw new YardError("PROMPT_UNKNOWN", printable(`"${server}" has no prompt named "${prompt}"`), {
      hint,
      remedy: hint ? undefined : { action: "prompts", server },
    });
  });
}

/** The protocol gives a prompt only text. */
function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
