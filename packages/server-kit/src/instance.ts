import { MCPYARD } from "@mcpyard/core";
import {
  type CallToolRequest,
  type GetPromptRequest,
  isInputRequiredResult,
  McpServer,
  mergeCapabilities,
  type ReadResourceRequest,
  type ServerCapabilities,
  type ServerContext,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { type Link, RequestCall } from "./call.js";
import type { Handler, ServerSpec, ToolSource } from "./definition.js";
import { installRelay, type RawHandler } from "./relay.js";
import { ResumableCall, type WaitingCalls } from "./resumable-call.js";
import { shapeContextsOnce, supplyInputSchemas } from "./sdk-internals.js";

/** The first revision of the protocol that has no sessions. */
export const MODERN_REVISION = "2026-07-28";

/** On stdio every change reaches the client. Over HTTP it reaches only one that listens. */
const TTL_MS = { stdio: 24 * 3_600_000, http: 0 };

export interface Served {
  definition: ServerSpec;
  tools: ToolSource | undefined;
  waiting: WaitingCalls;
}

/** An SDK server that answers from the definition. It keeps nothing of its own. */
export function buildInstance({ definition, tools, waiting }: Served, link: Link): McpServer {
  const {
    name,
    app = MCPYARD,
    version = app.version,
    instructions,
    prompts,
    resources,
    complete,
    relay,
  } = definition;
  const ttlMs = TTL_MS[link.transport];
  const instance = new McpServer(
    { name, version },
    {
      instructions: typeof instructions === "function" ? instructions() : instructions,
      supportedProtocolVersions: link.era === "modern" ? [MODERN_REVISION] : SUPPORTED_PROTOCOL_VERSIONS,
      cacheHints: { "server/discover": { ttlMs: typeof instructions === "function" || relay ? 0 : ttlMs } },
      extensions: definition.extensions?.({ ttlMs }),
    },
  );
  const { server } = instance;
  shapeContextsOnce(server);
  server.registerCapabilities(capabilitiesOf(definition, link));

  const plain = <Params, Result>(handler: Handler<Params, Result>, params: Params, context: ServerContext) =>
    handler(params, new RequestCall(context, server, link));

  function interactive<Params extends object, Result>(
    handler: Handler<Params, Result>,
    params: Params,
    context: ServerContext,
  ) {
    const call = new RequestCall(context, server, link);
    const { elicitation, sampling, roots } = call.capabilities;
    if (link.era === "legacy" || !(elicitation || (relay && (sampling || roots))))
      return handler(params, call);
    const resumable = waiting.take(params, context) ?? new ResumableCall(context, server, link);
    return waiting.run(resumable, params, () => handler(params, resumable));
  }

  async function cacheable<Result extends object>(pending: Result | Promise<Result>): Promise<Result> {
    const result = await pending;
    if (isInputRequiredResult(result)) return result;
    const { ttlMs: own = ttlMs, cacheScope: _, ...rest } = result as { ttlMs?: number; cacheScope?: string };
    const cache = { ttlMs: Math.max(0, Math.floor(Math.min(own, ttlMs))), cacheScope: "private" };
    return (link.era === "modern" ? { ...rest, ...cache } : rest) as Result;
  }

  const listing =
    <Result extends object>(list: Handler<{ cursor?: string }, Result>) =>
    (request: { params?: { cursor?: string } }, context: ServerContext) =>
      cacheable(plain(list, request.params ?? {}, context));

  const relayed = new Map<string, RawHandler>();
  function serve<Params>(
    method: "tools/call" | "prompts/get" | "resources/read",
    handler: (params: Params, context: ServerContext) => unknown,
  ): void {
    if (relay) relayed.set(method, handler);
    else
      server.setRequestHandler(method, ({ params }, context) => handler(params as Params, context) as never);
  }

  if (tools) {
    supplyInputSchemas(instance, (tool) => tools.find?.(tool)?.inputSchema);
    server.setRequestHandler("tools/list", listing(tools.list));
    serve("tools/call", async (params: CallToolRequest["params"], context) => {
      const result = await interactive(tools.call, params, context);
      if (isInputRequiredResult(result) || result.structuredContent === undefined) return result;
      return server.projectCallToolResult(result, tools.find?.(params.name)?.outputSchema);
    });
  }
  if (prompts) {
    server.setRequestHandler("prompts/list", listing(prompts.list));
    serve("prompts/get", (params: GetPromptRequest["params"], context) =>
      interactive(prompts.get, params, context),
    );
  }
  if (resources) {
    const { list, read, templates = () => ({ resourceTemplates: [] }) } = resources;
    server.setRequestHandler("resources/list", listing(list));
    server.setRequestHandler("resources/templates/list", listing(templates));
    serve("resources/read", (params: ReadResourceRequest["params"], context) =>
      cacheable(interactive(read, params, context)),
    );
  }
  if (complete) {
    server.setRequestHandler("completion/complete", ({ params }, context) =>
      plain(complete, params, context),
    );
  }
  const callOf = (context: ServerContext) => new RequestCall(context, server, link);
  if (relay) installRelay(server, relay, { era: link.era, handlers: relayed, callOf });
  return instance;
}

function capabilitiesOf(definition: ServerSpec, link: Link): ServerCapabilities {
  const { tools, prompts, resources, complete, stdioCapabilities = {} } = definition;
  const served: ServerCapabilities = {
    ...(tools && { tools: { listChanged: !Array.isArray(tools) } }),
    ...(prompts && { prompts: { listChanged: true } }),
    ...(resources && { resources: { listChanged: true, subscribe: true } }),
    ...(complete && { completions: {} }),
  };
  return link.transport === "stdio" ? mergeCapabilities(served, stdioCapabilities) : served;
}
