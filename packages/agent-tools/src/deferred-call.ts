// The two ways to call a tool that is not listed. Each call passes the chain once, as that of the tool it names.
import { isVisibleTo, type Step, type Yard, type YardTool } from "@mcpyard/client";
import { printable, YardError } from "@mcpyard/core";
import { defineTool } from "@mcpyard/server-kit/tool";
import * as z from "zod/mini";
import { type Definition, LISTING_WAIT_MS } from "./tool.js";

export type ServerTest = (server: string) => boolean;

const ANY = {
  name: "CallMcpTool",
  description:
    "Calls any tool that SearchMcpTools has found. For a read-only one, prefer CallReadOnlyMcpTool.",
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
};

const READ_ONLY = {
  name: "CallReadOnlyMcpTool",
  description: "Calls a tool that SearchMcpTools has found, if its server marks it read-only.",
  annotations: { readOnlyHint: true, openWorldHint: true },
};

/** The name of the narrowest tool that can call it. */
export function callToolFor({ annotations }: Pick<YardTool, "annotations">): string {
  return annotations?.readOnlyHint === true ? READ_ONLY.name : ANY.name;
}

export function isReachable(tool: YardTool, isSearched: ServerTest): boolean {
  return isSearched(tool.server) && isVisibleTo("model", tool);
}

/** By what the running server lists. A search may have answered from the cache, or long ago. */
const onlyIfReadOnly: Step = async (call, next) => {
  if (callToolFor(await call.listing()) === READ_ONLY.name) return next();
  throw new YardError(
    "TOOL_DENIED",
    `"${printable(call.tool)}" is not marked read-only, so it was not called`,
    {
      hint: `Use ${ANY.name} for it.`,
    },
  );
};

export function callTools(yard: Yard, isSearched: ServerTest): Definition[] {
  const input = z.strictObject({
    name: z.string().check(z.describe("The tool's name, as SearchMcpTools gave it.")),
    arguments: z.optional(z.looseObject({}).check(z.describe("As the tool's inputSchema says."))),
  });
  const define = (spec: typeof READ_ONLY, step?: Step): Definition =>
    defineTool({
      ...spec,
      input,
      run: async ({ name, arguments: args }, call) => {
        // A model may call before any search, when the tool's server has yet to list.
        const tool =
          yard.findTool(name) ??
          (await yard.listTools({ waitMs: LISTING_WAIT_MS }).then(() => yard.findTool(name)));
        if (tool && !isReachable(tool, isSearched))
          throw new YardError("TOOL_UNAVAILABLE", `"${printable(name)}" cannot be called from here`);
        return yard.callTool(name, args, { ...call, step: step ?? call.step });
      },
    });
  return [define(ANY), define(READ_ONLY, onlyIfReadOnly)];
}
