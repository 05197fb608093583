// Who is behind a call to the gateway, and how to ask them.
import type { Ask, Caller } from "@mcpyard/client";
import type { Call } from "@mcpyard/server-kit";
import type { Server } from "@modelcontextprotocol/server";

/** A field that must be set, because some clients accept an empty form without showing it. */
const consentForm = (title: string) => ({
  type: "object" as const,
  properties: { approve: { type: "boolean" as const, title } },
  required: ["approve"],
});

const callers = new WeakMap<object, Caller>();

/** The same object for all calls of one connection. Calls with none cannot be told apart, so each has its own. */
export function callerOf({ connection, client }: Call): Caller {
  const known = connection && callers.get(connection);
  if (known) return known;
  const caller: Caller = { via: "gateway", client, ...(!connection && { isSessionless: true }) };
  if (connection) callers.set(connection, caller);
  return caller;
}

export function askerOf(call: Call): Ask | undefined {
  if (!call.canElicit()) return undefined;
  return async ({ action: asked, message }) => {
    const requestedSchema = consentForm(asked === "call" ? "Allow this call" : "Allow this change");
    const { action, content } = await call.elicit({ message, requestedSchema });
    return action === "accept" && content?.approve === true;
  };
}

/** Only an older client can be sent a request between its calls. */
export function lineTo({ era, connection }: Call): Server | undefined {
  return era === "legacy" ? (connection as Server | undefined) : undefined;
}
