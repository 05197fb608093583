import type { Connection } from "@mcpyard/client";
import type { PromptSource, ServerSpec } from "@mcpyard/server-kit";
import { pageOf } from "./page.js";
import { relayed } from "./relay.js";
import type { ResourceRoutes } from "./resource-routes.js";
import { listFor, type Upstream } from "./upstream.js";

export function gatewayPrompts(upstream: Upstream): PromptSource {
  const { yard, clients, bridged } = upstream;
  return {
    list: relayed(upstream, async ({ cursor }, call) => {
      const { items, ttlMs } = await listFor(upstream, call, "prompts", (listing) =>
        yard.listPrompts(listing),
      );
      const prompts = items.map(({ server: _, prompt: ownName, ...prompt }) =>
        bridged ? { ...prompt, name: ownName } : prompt,
      );
      return pageOf("prompts", prompts, cursor, ttlMs);
    }),
    get: relayed(upstream, async (params, call) =>
      (bridged?.() ?? yard).getPrompt(params.name, params.arguments, clients.optionsFor(call, params)),
    ),
  };
}

/** Completes the arguments of prompts and of resource templates. */
export function gatewayCompletion(upstream: Upstream, routes: ResourceRoutes): ServerSpec["complete"] {
  const { yard, clients, bridged } = upstream;

  async function findPrompt(name: string): Promise<{ connection: Connection; name: string }> {
    if (bridged) return { connection: bridged(), name };
    const { server, prompt } = await yard.resolvePrompt(name);
    return { connection: yard.connection(server), name: prompt };
  }

  return relayed(upstream, async (params, call) => {
    const { ref, argument, context } = params;
    const { connection, ...target } = await (ref.type === "ref/prompt"
      ? findPrompt(ref.name)
      : routes.resolve(ref.uri));
    return connection.complete(
      { ref: { ...ref, ...target }, argument, context },
      clients.optionsFor(call, params),
    );
  });
}
