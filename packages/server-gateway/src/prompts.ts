import type { Connection } from "@mcpyard/client";
import type { PromptSource, ServerSpec } from "@mcpyard/server-kit";
import { pageOf } from "./page.js";
import { optionsFor, relayed } from "./relay.js";
import type { ResourceRoutes } from "./resource-routes.js";
import type { Upstream } from "./upstream.js";

export function gatewayPrompts({ yard, listing, bridged }: Upstream): PromptSource {
  return {
    list: relayed(yard.options.app, async ({ cursor }) => {
      const prompts = (await yard.listPrompts(listing)).map(({ server: _, prompt: ownName, ...prompt }) =>
        bridged ? { ...prompt, name: ownName } : prompt,
      );
      return pageOf("prompts", prompts, cursor);
    }),
    get: relayed(yard.options.app, async (params, call) =>
      (bridged?.() ?? yard).getPrompt(params.name, params.arguments, optionsFor(call, params)),
    ),
  };
}

/** Completes the arguments of prompts and of resource templates. */
export function gatewayCompletion(
  { yard, bridged }: Upstream,
  routes: ResourceRoutes,
): ServerSpec["complete"] {
  async function findPrompt(name: string): Promise<{ connection: Connection; name: string }> {
    if (bridged) return { connection: bridged(), name };
    const { server, prompt } = await yard.resolvePrompt(name);
    return { connection: yard.connection(server), name: prompt };
  }

  return relayed(yard.options.app, async (params, call) => {
    const { ref, argument, context } = params;
    const { connection, ...target } = await (ref.type === "ref/prompt"
      ? findPrompt(ref.name)
      : routes.resolve(ref.uri));
    return connection.complete({ ref: { ...ref, ...target }, argument, context }, optionsFor(call, params));
  });
}
