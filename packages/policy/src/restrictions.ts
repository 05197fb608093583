import { isShared, sandboxLayers } from "./layer.js";
import type { Pinnable } from "./pins.js";
import { type PolicyOptions, type PolicyReading, readPolicy } from "./read.js";
import { ServerRules } from "./rules.js";

/** A kind of setting in a policy that another client's config may be unable to say. */
export type Restriction = "rules" | "pin" | "sandbox" | "sharing";

/** All that would be lost if a client ran the server directly. What cannot be read counts as a restriction. */
export function restrictionsOf(
  { layers, problems, servers, pins }: PolicyReading,
  server: Pinnable,
): Restriction[] {
  const coversAll = problems.length > 0 || servers.allow !== undefined || servers.deny !== undefined;
  const { pin, problem } = pins.find(server);
  const applies = {
    rules: coversAll || new ServerRules(layers, server.name).restricts,
    // By its name and scope alone, an entry of Claude's may be a local one.
    pin: Boolean(
      pin ?? problem ?? (server.scope === "claude" && pins.find({ ...server, scope: "local" }).pin),
    ),
    sandbox: sandboxLayers(layers, server.name).length > 0,
    sharing: isShared(layers, server),
  };
  return (["rules", "pin", "sandbox", "sharing"] as const).filter((kind) => applies[kind]);
}

/** Reads the files once, and gives `restrictionsOf` for that reading. */
export function readRestrictions(options: PolicyOptions = {}): (server: Pinnable) => Restriction[] {
  const reading = readPolicy(options);
  return (server) => restrictionsOf(reading, server);
}
