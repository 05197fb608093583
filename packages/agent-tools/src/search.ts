import type { Yard, YardTool } from "@mcpyard/client";
import { printable, YardError } from "@mcpyard/core";
import { defineTool } from "@mcpyard/server-kit/tool";
import type MiniSearch from "minisearch";
import * as z from "zod/mini";
import { type Definition, LISTING_WAIT_MS, report, serverArgument } from "./tool.js";

const MAX_QUERY_WORDS = 32;
/** The start of a description says what a tool is for. The rest would only swell the index. */
const INDEXED_LENGTH = 1_000;

type ServerTest = (server: string) => boolean;

/** An MCP App may keep some tools for its own view. */
function isForModel({ _meta }: YardTool): boolean {
  const visibility = (_meta?.ui as { visibility?: unknown } | null | undefined)?.visibility;
  return !Array.isArray(visibility) || visibility.includes("model");
}

export function searchTool(yard: Yard, isSearched: ServerTest = () => true): Definition {
  const spec = {
    name: "SearchMcpTools",
    description:
      "Finds tools of the connected MCP servers, which are not listed here, and returns their input schemas. " +
      "Search before deciding that something cannot be done. Then use CallMcpTool.",
    input: z.strictObject({
      query: z
        .string()
        .check(z.describe("A few words for what the tool does, or its name. Empty for any tool.")),
      server: serverArgument("Only this server's tools."),
      limit: z.optional(z.int().check(z.gte(1), z.lte(50), z.describe("Default: 8."))),
    }),
    annotations: { readOnlyHint: true, openWorldHint: false },
  };
  let indexed: { tools: YardTool[]; index: Promise<MiniSearch<YardTool>> } | undefined;
  function indexOf(tools: YardTool[]): Promise<MiniSearch<YardTool>> {
    // The catalogue gives the same objects until it changes.
    if (indexed?.tools.length !== tools.length || indexed.tools.some((tool, at) => tool !== tools[at]))
      indexed = { tools, index: buildIndex(tools) };
    return indexed.index;
  }
  return defineTool({
    ...spec,
    run: async ({ query, server, limit = 8 }) => {
      const listed = await yard.listTools({ server, waitMs: LISTING_WAIT_MS });
      const all = listed.filter((tool) => isSearched(tool.server) && isForModel(tool));
      const words = wordsOf(query).slice(0, MAX_QUERY_WORDS);
      let found = all;
      if (words.length > 0) {
        const ranked = (await indexOf(all))
          .search(words.join(" "))
          .flatMap(({ id }) => yard.findTool(id) ?? []);
        const named = all.filter(({ name, tool }) => name === query.trim() || tool === query.trim());
        found = [...new Set([...named, ...ranked])];
      }
      const tools = found.slice(0, limit).map(({ name, server, description, inputSchema, annotations }) => ({
        name,
        server,
        description,
        inputSchema,
        annotations,
      }));
      const servers =
        tools.length === 0
          ? yard
              .connections()
              .map(({ name }) => name)
              .filter(isSearched)
          : undefined;
      return report({ tools, matches: found.length, servers });
    },
  });
}

export function callTool(yard: Yard, isSearched: ServerTest = () => true): Definition {
  const spec = {
    name: "CallMcpTool",
    description: "Calls a tool that SearchMcpTools has found.",
    input: z.strictObject({
      name: z.string().check(z.describe("The tool's name, as SearchMcpTools gave it.")),
      arguments: z.optional(z.looseObject({}).check(z.describe("As the tool's inputSchema says."))),
    }),
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  };
  return defineTool({
    ...spec,
    run: async ({ name, arguments: args }, call) => {
      // A model may call before any search, when the tool's server has yet to list.
      const tool =
        yard.findTool(name) ??
        (await yard.listTools({ waitMs: LISTING_WAIT_MS }).then(() => yard.findTool(name)));
      if (tool && !(isSearched(tool.server) && isForModel(tool)))
        throw new YardError("TOOL_UNAVAILABLE", `"${printable(name)}" cannot be called from here`);
      return yard.callTool(name, args, call);
    },
  });
}

/** `readTextFile`, `read_text_file` and "read text file" are the same words. */
function wordsOf(text: string): string[] {
  return text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").match(/[\p{L}\p{N}]{1,64}/gu) ?? [];
}

async function buildIndex(tools: YardTool[]): Promise<MiniSearch<YardTool>> {
  const { default: Index } = await import("minisearch");
  const index = new Index<YardTool>({
    idField: "name",
    fields: ["tool", "server", "title", "description"],
    tokenize: (text) => wordsOf(text.slice(0, INDEXED_LENGTH)),
    searchOptions: {
      boost: { tool: 3, server: 2, title: 2 },
      prefix: (word) => word.length > 2,
      fuzzy: (word) => word.length > 4 && 0.2,
    },
  });
  index.addAll(tools);
  return index;
}
