import type { Yard } from "@mcpyard/client";
import { defineTool } from "@mcpyard/server-kit/tool";
import * as z from "zod/mini";
import { explainToModel } from "./for-model.js";
import { type Definition, LISTING_WAIT_MS, report, serverArgument, type ToolResult } from "./tool.js";

/** Enough to choose from, and few enough for a model's context. */
const PAGE_SIZE = 200;

const annotations = { readOnlyHint: true, openWorldHint: true };

export function listResourcesTool(yard: Yard): Definition {
  const spec = {
    name: "ListMcpResources",
    description:
      "Lists the resources and resource templates of the MCP servers. Read one with ReadMcpResource.",
    input: z.strictObject({
      server: serverArgument("Only this server."),
      cursor: z.optional(
        z.string().check(z.regex(/^\d+$/), z.describe("The nextCursor of the previous page.")),
      ),
    }),
    annotations,
  };
  return defineTool({
    ...spec,
    run: async ({ server, cursor = "0" }, call) => {
      const problems = new Set<string>();
      const options = {
        server,
        waitMs: LISTING_WAIT_MS,
        onError: (error: Error) => void problems.add(explainToModel(error, yard, call)),
      };
      const all = (
        await Promise.all([yard.listResourceTemplates(options), yard.listResources(options)])
      ).flat();
      const end = Number(cursor) + PAGE_SIZE;
      const page = all.slice(Number(cursor), end).map(({ icons: _, _meta, ...item }) => item);
      return report({
        resources: page.filter((item) => "uri" in item),
        resourceTemplates: page.filter((item) => "uriTemplate" in item),
        nextCursor: end < all.length ? `${end}` : undefined,
        problems: problems.size > 0 ? [...problems] : undefined,
      });
    },
  });
}

export function readResourceTool(yard: Yard): Definition {
  const spec = {
    name: "ReadMcpResource",
    description: "Reads one resource of an MCP server.",
    input: z.strictObject({ server: z.string(), uri: z.string() }),
    annotations,
  };
  return defineTool({
    ...spec,
    run: async ({ server, uri }, context) => {
      const { contents } = await yard.connection(server).readResource(uri, context);
      const content = contents.map((resource): ToolResult["content"][number] => {
        if ("text" in resource)
          return {
            type: "text",
            text: contents.length > 1 ? `${resource.uri}\n${resource.text}` : resource.text,
          };
        const { mimeType = "", blob } = resource;
        return /^image\/(png|jpeg|gif|webp)$/.test(mimeType)
          ? { type: "image", mimeType, data: blob }
          : { type: "resource", resource };
      });
      return { content };
    },
  });
}
