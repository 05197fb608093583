import { describeRemedy, errorCode, printable, type Remedy } from "@mcpyard/core";
import type { Call } from "@mcpyard/server-kit";
import { connectionsOf, errorFor, type Upstream } from "./upstream.js";

const MAX_EACH = 2_000;
const MAX_ALL = 20_000;
const MAX_TROUBLES = 20;

/** What the model is told at the handshake: which servers it cannot use, and the others' own advice. */
export function instructionsOf(
  upstream: Upstream,
  call: Call,
  defer: boolean | undefined,
): string | undefined {
  const connections = connectionsOf(upstream);
  const trouble = troubleOf(upstream, call);
  if (upstream.bridged) return [trouble, connections[0]?.catalogue.instructions].filter(Boolean).join("\n\n");
  const parts = ["Tools and prompts named <server>__<name> belong to the MCP server of that name."];
  if (trouble) parts.push(trouble);
  if (defer) {
    const names = connections.map(({ name }) => name).join(", ");
    parts.push(
      `Most of their tools are not listed: find them with SearchMcpTools. The servers are: ${names}`,
    );
  }
  for (const { name, catalogue, server } of connections) {
    if (catalogue.instructions && (!defer || server.definition.alwaysLoad))
      parts.push(`# ${name}\n${catalogue.instructions.slice(0, MAX_EACH)}`);
  }
  return parts.join("\n\n").slice(0, MAX_ALL).toWellFormed();
}

function troubleOf(upstream: Upstream, call: Call): string | undefined {
  const { yard, serves } = upstream;
  const line = (name: string, what: string, remedy: Remedy | undefined) =>
    `- ${printable(`"${name.slice(0, 64)}" ${what.slice(0, 300)}`)}. ${remedy ? describeRemedy(remedy, yard.options.app) : ""}`.trimEnd();
  const failing = connectionsOf(upstream).flatMap(({ name, lastError }) => {
    const error = errorFor(upstream, call, lastError);
    if (!error || errorCode(error) === "SERVER_IS_GATEWAY") return [];
    return line(
      name,
      error.code === "AUTH_REQUIRED" ? "is signed out" : `is down: ${error.message}`,
      error.remedy,
    );
  });
  // A repository chose these names, so one that could be a sentence to the model is not repeated.
  const pending = yard.servers.statuses.flatMap(({ state, entry: { name } }) => {
    if (state !== "pending" || !serves(name)) return [];
    const isPlain = /^[\w.-]{1,64}$/.test(name);
    return line(isPlain ? name : "…", "is pending approval", {
      action: "approve",
      server: isPlain ? name : undefined,
    });
  });
  const lines = [...failing, ...pending];
  if (lines.length === 0) return undefined;
  const more = lines.length > MAX_TROUBLES ? [`- and ${lines.length - MAX_TROUBLES} more`] : [];
  return [
    "These servers could not be used when this session began. Tell the user if you need one.",
    ...lines.slice(0, MAX_TROUBLES),
    ...more,
  ].join("\n");
}
