import type { CallOptions, Connection, Yard } from "@mcpyard/client";
import { mapValues } from "@mcpyard/core";
import { defineTool } from "@mcpyard/server-kit/tool";
import * as z from "zod/mini";
import { explainToModel } from "./for-model.js";
import { type Definition, isOffered, LISTING_WAIT_MS, report, serverArgument } from "./tool.js";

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
    run: async ({ server }, call) => {
      const connections = server === undefined ? yard.connections() : [yard.connection(server)];
      return report({ servers: await Promise.all(connections.map((one) => refresh(yard, one, call))) });
    },
  });
}

async function refresh(yard: Yard, connection: Connection, call: CallOptions) {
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
      error: connection.error && explainToModel(connection.error, yard, call),
    };
  }
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, LISTING_WAIT_MS, undefined);
  });
  try {
    const before = connection.catalogue.tools ?? [];
    const changes = await Promise.race([connection.refresh(), late]);
    const listed = new Map(
      [...before, ...(connection.catalogue.tools ?? [])].map((tool) => [tool.name, tool]),
    );
    const isShown = (tool: string) =>
      isOffered(yard, call, { server, tool, annotations: listed.get(tool)?.annotations });
    if (changes)
      return { server, status: "refreshed", ...mapValues({ ...changes }, (names) => names.filter(isShown)) };
    return { server, status: "waiting", note: "It has not answered yet, and keeps its tools until it does." };
  } catch (error) {
    return {
      server,
      status: "failed",
      error: explainToModel(error, yard, call),
      note: "It keeps the tools that it had.",
    };
  } finally {
    clearTimeout(timer);
  }
}
