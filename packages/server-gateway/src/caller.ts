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

const UNNAMED = { name: undefined, kind: undefined };
const callers = new WeakMap<object, Caller>();

/** The same object for all calls of one connection. Calls with none cannot be told apart, so each has its own. */
export function callerOf({ connection, client, context, transport }: Call): Caller {
  const known = connection && callers.get(connection);
  if (known) return known;
  const named = context.http?.authInfo?.extra?.caller as Pick<Caller, "name" | "kind"> | undefined;
  const { name, kind } = named ?? UNNAMED;
  const caller: Caller = {
    via: "gateway",
    name,
    kind,
    isGuest: transport === "http",
    client,
    isSessionless: !connection || undefined,
  };
  if (connection) callers.set(connection, caller);
  return caller;
}

/** Who owns what a call leaves behind: the named caller, else its session. Otherwise nobody does. */
export function ownerOf(caller: Caller): string | Caller | undefined {
  if (caller.name !== undefined) return `${caller.kind}:${caller.name}`;
  return caller.isSessionless ? undefined : caller;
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
