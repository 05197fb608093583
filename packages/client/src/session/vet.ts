import type { ServerDefinition } from "@mcpyard/config";
import { errorMessage, isRecord } from "@mcpyard/core";
import { type Client, specTypeSchemas, type Tool } from "@modelcontextprotocol/client";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import picomatch from "picomatch";
import type { Listing, ToolNote } from "../catalogue/catalogue.js";

/** Checks each tool alone. One that would make a client refuse the whole list is repaired or left out. */
export function vetTools(raw: Record<string, unknown>[], client: Client, entry: ServerDefinition): Listing {
  const hiddenBy = toolFilter(entry);
  const outputFault = outputSchemaChecker();
  const notes: ToolNote[] = [];
  const items = raw.filter((tool) => {
    function note(action: ToolNote["action"], reason: string): false {
      notes.push({ tool: typeof tool.name === "string" ? tool.name : "", action, reason });
      return false;
    }
    if (typeof tool.name !== "string" || tool.name === "") return note("excluded", "it has no name");
    const filter = hiddenBy(tool.name);
    if (filter) return note("hidden", `the entry's ${filter} leaves it out`);

    const input = tool.inputSchema ?? {};
    if (isRecord(input) && input.type === undefined) {
      tool.inputSchema = { type: "object", ...input };
      note("repaired", 'its input schema had no "type", so "object" was added');
    }
    const fault = tool.outputSchema === undefined ? undefined : outputFault(tool.outputSchema);
    if (fault) {
      delete tool.outputSchema;
      note("repaired", `its output schema was dropped: ${fault.slice(0, 200)}`);
    }
    const [issue] = specTypeSchemas.Tool["~standard"].validate(tool).issues ?? [];
    if (issue) return note("excluded", `"${issue.path?.join(".")}" is invalid: ${issue.message}`);
    return hasUsableHeaders(tool as Tool, client) || note("excluded", 'its "x-mcp-header" marks are invalid');
  });
  return { items, notes };
}

function toolFilter({ includeTools, excludeTools = [] }: ServerDefinition) {
  // A tool's name is no path: `*` also matches slashes and a leading dot.
  const matcher = (globs: string[]) =>
    picomatch(globs.filter(Boolean), { bash: true, dot: true, windows: false });
  const [isIncluded, isExcluded] = [includeTools && matcher(includeTools), matcher(excludeTools)];
  return (name: string) =>
    isExcluded(name) ? "excludeTools" : isIncluded?.(name) === false && "includeTools";
}

/** Clients compile every output schema as they list, with this same validator. */
function outputSchemaChecker(): (schema: unknown) => string | undefined {
  const validator = new AjvJsonSchemaValidator();
  const faults = new Map<string, string | undefined>();
  return (schema) => {
    if (!isRecord(schema)) return "it is not an object";
    const text = JSON.stringify(schema);
    if (faults.has(text)) return faults.get(text);
    try {
      validator.getValidator(schema);
      faults.set(text, undefined);
    } catch (error) {
      faults.set(text, errorMessage(error));
    }
    return faults.get(text);
  };
}

/** The SDK has the protocol's rules for these marks, but applies them only inside its own listing. */
function hasUsableHeaders(tool: Tool, client: Client): boolean {
  const page = { tools: [tool] };
  // biome-ignore lint/complexity/useLiteralKeys: it is private
  client["_excludeInvalidXMcpHeaderTools"](page);
  return page.tools.length === 1;
}
