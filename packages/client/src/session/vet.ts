import type { ServerDefinition } from "@mcpyard/config";
import { isDeeperThan, isRecord, mapValues } from "@mcpyard/core";
import { legalName } from "@mcpyard/core/names";
import { type Client, specTypeSchemas, type Tool } from "@modelcontextprotocol/client";
import picomatch from "picomatch";
import type { Listing, ToolNote } from "../catalogue/catalogue.js";
import { hasUsableHeaders } from "./sdk-internals.js";
import { faultIn } from "./validate.js";

/** Checks each tool alone. One that would make a client refuse the whole list is repaired or left out. */
export async function vetTools(
  raw: Record<string, unknown>[],
  client: Client,
  entry: ServerDefinition,
  unchanged: ReadonlySet<object>,
): Promise<Listing> {
  const hiddenBy = toolFilter(entry);
  const isChecked = (tool: Record<string, unknown>) =>
    !unchanged.has(tool) && typeof tool.name === "string" && !hiddenBy(tool.name);
  const outputFault = await outputSchemaChecker(
    raw.filter((tool) => isRecord(tool.outputSchema) && isChecked(tool)),
  );
  const notes: ToolNote[] = [];
  const items = raw.filter((tool) => {
    function note(action: ToolNote["action"], reason: string): false {
      notes.push({ tool: typeof tool.name === "string" ? tool.name : "", action, reason });
      return false;
    }
    if (typeof tool.name !== "string" || tool.name === "") return note("excluded", "it has no name");
    const filter = hiddenBy(tool.name);
    if (filter) return note("hidden", `the entry's ${filter} leaves it out`);

    const fault = unchanged.has(tool)
      ? undefined
      : repair(tool, outputFault, (reason) => note("repaired", reason));
    if (fault) return note("excluded", fault);
    return hasUsableHeaders(tool as Tool, client) || note("excluded", 'its "x-mcp-header" marks are invalid');
  });
  return { items, notes };
}

/** Mends a tool in place. Returns why it cannot be used, if it cannot. */
function repair(
  tool: Record<string, unknown>,
  outputFault: (schema: unknown) => string | undefined,
  onRepair: (reason: string) => void,
): string | undefined {
  if (isTooDeep(tool)) return `it is nested deeper than ${MAX_DEPTH} levels`;
  const input = tool.inputSchema ?? {};
  if (!isRecord(input)) return "its input schema is not an object";
  tool.inputSchema = input.type === undefined ? { type: "object", ...input } : input;
  if (input.type === undefined) onRepair('its input schema had no "type", so "object" was added');
  if ([tool.inputSchema, tool.outputSchema].filter(isRecord).filter(spellOut).length > 0)
    onRepair("a null, true or false in its schema was spelled out for older clients");
  if (!hasObjectProperties(tool.inputSchema)) return "one of its arguments has no schema";
  const fault = tool.outputSchema === undefined ? undefined : outputFault(tool.outputSchema);
  if (fault) {
    delete tool.outputSchema;
    onRepair(`its output schema was dropped: ${fault.slice(0, 200)}`);
  }
  return faultIn(tool, specTypeSchemas.Tool);
}

/** JSON parsers of other languages give up at 128 levels, and with that on the whole list. */
const MAX_DEPTH = 100;

export const isTooDeep = (value: unknown) => isDeeperThan(value, MAX_DEPTH);

/** Rewrites what means the same, and what SDK 1.x refuses a list for. Returns whether there was any. */
function spellOut(schema: Record<string, unknown>): boolean {
  const nulls = ["properties", "required"].filter((key) => schema[key] === null);
  for (const key of nulls) delete schema[key];
  const { properties } = schema;
  if (!isRecord(properties) || !Object.values(properties).some((one) => typeof one === "boolean"))
    return nulls.length > 0;
  schema.properties = mapValues(properties, (one) => (one === true ? {} : one === false ? { not: {} } : one));
  return true;
}

function hasObjectProperties(schema: unknown): boolean {
  return Object.values((schema as Tool["inputSchema"]).properties ?? {}).every(isRecord);
}

function toolFilter({ includeTools, excludeTools = [] }: ServerDefinition) {
  // A tool's name is no path: `*` also matches slashes and a leading dot.
  const matcher = (globs: string[]) =>
    picomatch(globs.filter(Boolean), { bash: true, dot: true, windows: false });
  const [isIncluded, isExcluded] = [includeTools && matcher(includeTools), matcher(excludeTools)];
  // An agent's deny rules, which become `excludeTools`, spell `a.b` as `a_b`.
  return (name: string) =>
    isExcluded(name) || isExcluded(legalName(name))
      ? "excludeTools"
      : isIncluded?.(name) === false && "includeTools";
}

/** Most tools have no output schema, and then the validator is not even loaded. */
async function outputSchemaChecker(raw: Record<string, unknown>[]) {
  const faults = new Map<string, string | undefined>();
  const compileFault = raw.length > 0 ? (await import("./output-schemas.js")).compileChecker() : undefined;
  return (schema: unknown): string | undefined => {
    if (!isRecord(schema)) return "it is not an object";
    if (!hasObjectProperties(schema)) return "one of its properties has no schema";
    const text = JSON.stringify(schema);
    if (!faults.has(text)) faults.set(text, compileFault?.(JSON.parse(text)));
    return faults.get(text);
  };
}
