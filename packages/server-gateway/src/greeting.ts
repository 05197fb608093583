import { mapValues } from "@mcpyard/core";
import type { Relay } from "@mcpyard/server-kit";
import type { ClientCapabilities, ServerCapabilities } from "@modelcontextprotocol/server";
import { APPS, showsApps } from "./apps.js";
import { instructionsOf } from "./instructions.js";
import { TASKS } from "./tasks.js";
import { connectionsOf, type Upstream } from "./upstream.js";

/** How long a handshake waits for servers that have never listed. The listing that follows would wait anyway. */
const WAIT_MS = { gateway: 2_000, bridge: 10_000 };
/** Its streams last as long as their requests, and are not relayed. */
const EVENTS = "io.modelcontextprotocol/events";

const OLDER_TASKS = { list: {}, cancel: {}, requests: { tools: { call: {} } } };

/** Answers a handshake with what the servers can do, and what is wrong with them. */
export function greeter(
  upstream: Upstream,
  { defer, isNested }: { defer?: boolean; isNested: boolean },
): Relay["greet"] {
  const { yard, clients, serves, bridged } = upstream;
  return async (offered, call, own) => {
    clients.greet(offered, call);
    // This starts no server, and takes up the catalogues that were made for such a client.
    await yard.restore();
    const waitMs = Math.min(upstream.waitMs, bridged ? WAIT_MS.bridge : WAIT_MS.gateway);
    const isUnknown = (name: string) => serves(name) && !yard.findConnection(name)?.catalogue.tools;
    if (!isNested) await yard.listTools({ only: isUnknown, waitMs });
    const theirs = connectionsOf(upstream).flatMap(({ catalogue }) => catalogue.capabilities ?? []);
    const declared = bridged ? ofBridge(own, theirs[0]) : ofGateway(own, theirs, offered);
    return { capabilities: forEra(declared, call.era), instructions: instructionsOf(upstream, call, defer) };
  };
}

/** What its server declares and no more, since agents add tools for what is declared. Unknown, it may be anything. */
function ofBridge(own: ServerCapabilities, theirs: ServerCapabilities | undefined): ServerCapabilities {
  if (!theirs) return own;
  // A bridge announces changes that its server does not.
  const served = (own: unknown, key: string) => (key === "tools" || key in theirs ? own : undefined);
  return { ...theirs, ...mapValues(own, served) };
}

function ofGateway(
  own: ServerCapabilities,
  theirs: ServerCapabilities[],
  offered: ClientCapabilities,
): ServerCapabilities {
  const isDeclared = (id: string) => theirs.some(({ extensions }) => extensions?.[id]);
  const extensions = {
    ...((showsApps(offered) || isDeclared(APPS)) && { [APPS]: {} }),
    ...(isDeclared(TASKS) && { [TASKS]: {} }),
  };
  return {
    ...own,
    extensions,
    ...((offered.tasks || theirs.some(({ tasks }) => tasks)) && { tasks: OLDER_TASKS }),
  };
}

function forEra({ extensions = {}, ...others }: ServerCapabilities, era: string): ServerCapabilities {
  const kept = Object.entries(extensions).filter(
    ([id]) => id !== EVENTS && (id !== TASKS || era === "modern"),
  );
  const given = Object.entries(others).filter(([, value]) => value !== undefined);
  return Object.fromEntries(kept.length > 0 ? [...given, ["extensions", Object.fromEntries(kept)]] : given);
}
