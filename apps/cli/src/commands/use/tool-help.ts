import type { Yard } from "@mcpyard/client";
import { isRecord, printable, printableLines, stringifyExact } from "@mcpyard/core";
import type { Cli } from "../../cli.js";
import { print, printJson } from "../../terminal/output.js";
import { withSpinner } from "../../terminal/spinner.js";
import { alternativesOf } from "./typed-value.js";
import { withYard } from "./with-yard.js";

/** The server's own name for a tool that was named in either way. Its server must have listed. */
export function ownToolName(yard: Yard, server: string, tool: string): string {
  const isOwnName = yard.connection(server).catalogue.tools?.some(({ name }) => name === tool);
  return isOwnName ? tool : (yard.findTool(tool)?.tool ?? tool);
}

/** One tool's description and arguments, as its server lists them now. */
export function printToolHelp(
  cli: Cli,
  server: string,
  name: string,
  { json }: { json?: boolean },
): Promise<void> {
  return withYard(cli, server, async (yard) => {
    const connection = yard.connection(server);
    await withSpinner(`Starting ${server}`, () => connection.connect());
    const tool = connection.tool(ownToolName(yard, server, name));
    if (json) return printJson(tool);
    const { inputSchema, description, annotations } = tool;
    const shapes = alternativesOf(inputSchema, inputSchema);
    const required = new Set<unknown>(inputSchema.required);
    const fields = new Map(
      shapes.flatMap(({ properties }) => (isRecord(properties) ? Object.entries(properties) : [])),
    );
    print(printable(tool.name) + (annotations?.readOnlyHint ? " (read-only)" : ""));
    if (description) print(indented(description, 2));
    print(fields.size > 0 ? "\nArguments:" : "\nIt takes no arguments.");
    for (const [key, schema] of fields) print(describeArgument(key, schema, required.has(key), inputSchema));
  });
}

function describeArgument(key: string, schema: unknown, isRequired: boolean, root: object): string {
  const shapes = alternativesOf(schema, root);
  const first = (field: string) => shapes.find((shape) => shape[field] !== undefined)?.[field];
  const fallback = first("default") === undefined ? [] : `default ${stringifyExact(first("default"))}`;
  const facts = [typeOf(schema, root), isRequired ? "required" : [], fallback].flat().join(", ");
  const description = first("description");
  return `  ${printable(`${key} (${facts})`)}${typeof description === "string" ? `\n${indented(description, 6)}` : ""}`;
}

function typeOf(schema: unknown, root: object, isItem = false): string {
  const words = alternativesOf(schema, root).flatMap((shape) => {
    const choices = "const" in shape ? [shape.const] : shape.enum;
    if (Array.isArray(choices)) return choices.map((choice) => stringifyExact(choice));
    const isList = (type: unknown) => type === "array" && shape.items && !isItem;
    return [shape.type ?? []]
      .flat()
      .map((type) => (isList(type) ? `list of ${typeOf(shape.items, root, true)}` : `${type}`));
  });
  return [...new Set(words)].join(" or ") || "any";
}

const indented = (text: string, by: number) =>
  printableLines(text.trim()).replace(/^(?=.)/gm, " ".repeat(by));
