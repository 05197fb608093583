import type { Connection, Yard } from "@mcpyard/client";
import { type App, explainError } from "@mcpyard/core";
import { defineTool } from "@mcpyard/server-kit/tool";
import * as z from "zod/mini";
import { type Definition, LISTING_WAIT_MS, report, serverArgument } from "./tool.js";

export function refreshTool(yard: Yard): Definition {
  const spec = {
    name: "RefreshMcpTools",
    description:
      "Asks the connected MCP servers for their tools again, and says which were added, changed or removed. " +
      "It starts no server, and one that fails to answer keeps the tools that it had.",
    input: z.strictObject({ server: serverArgument("Only this server.") }),
    annotations: { readOnlyHint: true, openWorldHint: false },
  };
  return defineTool({
    ...spec,
    run: async ({ server }) => {
      const connections = server === undefined ? yard.connections() : [yard.connection(server)];
      return report({ servers: await Promise.all(connections.map((one) => refresh(one, yard.options.app))) });
    },
  });
}

async function refresh(connection: Connection, app: App) {
  const { name: server, state } = connection;
  if (state !== "connected") {
    const next =
      state === "idle" || state === "connecting"
        ? "It lists its tools when it has started."
        : "It was not redialed.";
    return {
      server,
      status: "not-connected",
      state,
      note: next,
      error: connection.error && explainError(connection.error, app),
    };
  }
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, LISTING_WAIT_MS, undefined);
  });
  try {
    const changes = await Promise.race([connection.refresh(), late]);
    if (changes) return { server, status: "refreshed", ...changes };
    return { server, status: "waiting", note: "It has not answered yet, and keeps its tools until it does." };
  } catch (error) {
    return {
      server,
      status: "failed",
      error: explainError(error, app),
      note: "It keeps the tools that it had.",
    };
  } finally {
    clearTimeout(timer);
  }
}
