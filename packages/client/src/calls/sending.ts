import { untilAborted } from "@mcpyard/core";
import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import type { LiveCatalogue } from "../catalogue/live.js";
import { cancelledError } from "../errors.js";
import type { Lifecycle } from "../lifecycle.js";
import type { CallOptions } from "../options.js";
import type { Session } from "../session/session.js";
import type { LostState } from "./lost-state.js";

/** The parts of a connection that a call needs. */
export interface CallRoute {
  readonly life: Lifecycle;
  readonly live: LiveCatalogue;
  readonly lost: LostState | undefined;
  /** Throws if the tool is unknown, or is not offered. */
  tool(name: string): Tool;
}

/** A tool as the running server lists it. Not the cache's, since a step may decide by its annotations. */
export async function currentTool(route: CallRoute, name: string, { signal }: CallOptions): Promise<Tool> {
  const listed = route.life.use((session) => listFor(name, route.live, session));
  await untilAborted(listed, signal, cancelledError);
  return route.tool(name);
}

/** The end of the chain: sends a call that every step has let through. */
export async function sendCall(
  { life, live, lost, tool }: CallRoute,
  params: { name: string; arguments: Record<string, unknown> },
  options: CallOptions,
): Promise<CallToolResult> {
  const { signal, caller } = options;
  function send(session: Session): Promise<CallToolResult> {
    const request = { method: "tools/call", params, tool: tool(params.name) };
    lost?.beforeSending(caller);
    return session.request(request, options) as Promise<CallToolResult>;
  }
  try {
    return await life.use(async (session) => {
      if (!live.tool(params.name))
        await untilAborted(listFor(params.name, live, session), signal, cancelledError);
      try {
        return await send(session);
      } catch (error) {
        if (!session.isHeaderMismatch(error)) throw error;
        // The tool's `x-mcp-header` marks have changed, and the server has run nothing.
        await untilAborted(live.refresh("tools", session), signal, cancelledError);
        return send(session);
      }
    }, signal);
  } catch (error) {
    throw lost?.afterFailure(caller, error) ?? error;
  }
}

/** Waits for the session's tools, and asks again if `name` is not among them: it may be new. */
async function listFor(name: string, live: LiveCatalogue, session: Session): Promise<void> {
  const before = live.current;
  await live.listed("tools", session);
  const isKnown = live.tool(name) || before.notes.some(({ tool }) => tool === name);
  if (!isKnown && live.current === before) await live.recheck("tools", session);
}
