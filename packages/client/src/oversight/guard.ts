import type { Rule, Ruling } from "@mcpyard/policy";
import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import type { Step, ToolCall } from "../calls/call.js";
import type { Judge } from "./judge.js";
import { askAbout, assertCanAsk, deniedError } from "./refusals.js";

export interface Guarded {
  /** By the policy as it stands at this moment. */
  judge(): Judge;
  /** The tool, if the running server has listed it and so nothing need be waited for. */
  liveListing(tool: string): Tool | undefined;
}

/** The last step of every call: it applies the rules and the pin, and asks where they say so. */
export function guardStep({ judge, liveListing }: Guarded): Step {
  /** Throws unless the call may go ahead or be asked about. `undefined` means that the listing is needed. */
  function rule(call: ToolCall, listing: Tool | undefined): Ruling | undefined {
    const current = judge().forCaller(call.caller);
    if (current.obstacle) throw current.obstacle;
    const refusal = listing && current.refusal(listing);
    if (refusal) throw refusal;
    const ruling = listing ? current.byListing(listing) : current.byName(call.tool);
    if (ruling?.verdict === "deny") throw deniedError(call, ruling.rule as Rule);
    if (ruling?.verdict === "ask") assertCanAsk(call, ruling.rule as Rule);
    return ruling;
  }

  async function listAndAsk(call: ToolCall, next: () => Promise<CallToolResult>) {
    // Also so that nobody is asked about a tool that does not exist.
    const listing = await call.listing();
    if (rule(call, listing)?.verdict !== "ask") return next();
    const keepToWhatWasShown = await askAbout(call);
    // A person may take minutes, and the rules and the server go on changing.
    rule(call, await call.listing());
    keepToWhatWasShown();
    return next();
  }

  return (call, next) =>
    rule(call, liveListing(call.tool))?.verdict === "allow" ? next() : listAndAsk(call, next);
}
