import { parseExact, stringifyExact, YardError } from "@mcpyard/core";
import { describeRule, type Rule } from "@mcpyard/policy";
import type { ToolCall } from "../calls/call.js";
import { cancelledError, quoted } from "../errors.js";

/** A yes covers only what was shown, so longer arguments are refused and never cut. */
const MAX_QUESTION = 100_000;

type Target = Pick<ToolCall, "server" | "tool">;

const named = ({ server, tool }: Target) => `${quoted(tool)} of ${quoted(server)}`;

export function deniedError(target: Target, rule: Rule): YardError {
  return new YardError("TOOL_DENIED", `${named(target)} is denied: ${describeRule(rule)}`, {
    hint: "Only the user can change that.",
    remedy: { action: "rules" },
  });
}

/** It quotes nothing of the server's but the name, which the caller has given. */
export function heldError(target: Target, reason: string): YardError {
  return new YardError("TOOL_HELD", `${named(target)} is held: ${reason}`, {
    hint: "Only the user can accept that.",
    remedy: { action: "pin", server: target.server },
  });
}

export function blockedError(server: string, reason: string): YardError {
  return new YardError("SERVER_BLOCKED", `${quoted(server)} may not run: ${reason}`, {
    hint: "Only whoever manages this machine can change that.",
  });
}

function unapproved(call: ToolCall, reason: string, hint: string): YardError {
  return new YardError("PERMISSION_DENIED", `${named(call)} was not called: ${reason}`, { hint });
}

export function assertCanAsk(call: ToolCall, rule: Rule): void {
  if (call.canAsk) return;
  throw new YardError(
    "PERMISSION_DENIED",
    `${named(call)} needs a person's yes, and nobody can be asked here: ${describeRule(rule)}`,
    call.caller.via === "cli"
      ? { remedy: { action: "set", option: "yes", goal: "answer for a script" } }
      : { hint: "The user can make the call from a client that can ask, or change the rule." },
  );
}

/** Shows the call to a person, and throws unless they say yes. Resolves to what makes it the call that was shown. */
export async function askAbout(call: ToolCall): Promise<() => void> {
  const shown = stringifyExact(call.arguments, 2);
  if (shown.length > MAX_QUESTION) {
    const reason = `its arguments are too long for a person to review (over ${MAX_QUESTION} characters)`;
    throw unapproved(call, reason, "Send less in each call.");
  }
  const isYes = await call.ask(`Call ${named(call)} with these arguments?\n\n${shown}`);
  if (call.signal.aborted) throw cancelledError();
  if (!isYes) throw unapproved(call, "the user did not say yes", "Do not try again unless they ask for it.");
  return () => {
    // The caller and earlier steps still hold the object, so what is sent is made from the text.
    call.arguments = parseExact(shown) as ToolCall["arguments"];
  };
}
