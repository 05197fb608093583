import { sep } from "node:path";
import type { Connection } from "@mcpyard/client";
import { type App, counted } from "@mcpyard/core";
import { detailServer, type ServerDetails, type ServerStatus } from "@mcpyard/trust";
import { dotted, type Line, type Span, span } from "../terminal/text.js";
import type { Fact } from "../widgets/facts.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const LAST_LINES = 8;

/** `3 configured · 1 pending approval` */
export function headerCounts(statuses: readonly ServerStatus[], connections: readonly Connection[]): Line {
  const tally = (state: string, label: string, style: Span["style"]) => {
    const count = [...statuses, ...connections].filter((item) => item.state === state).length;
    return count > 0 && span(`${count} ${label}`, style);
  };
  return dotted(
    span(`${statuses.length} configured`),
    tally("pending", "pending approval", "yellow"),
    tally("needs-auth", "to sign in", "yellow"),
    tally("failed", "failed", "red"),
    tally("invalid", "invalid", "red"),
  );
}

/** `http · connected · 12 tools` */
export function serverSummary(status: ServerStatus, connection: Connection | undefined): Line {
  const transport = connection?.details?.transport ?? status.entry.definition?.type;
  const tools = connection?.state === "connected" || connection?.state === "idle";
  const count = tools ? connection.catalogue.tools?.length : undefined;
  return dotted(
    transport && span(transport, "dim"),
    connection ? connectionState(connection) : entryState(status),
    count !== undefined && span(counted(count, "tool")),
    tools && connection.error && span("listing failed", "red"),
  );
}

function connectionState({ state }: Connection): Span {
  if (state === "connecting")
    return span(`connecting ${SPINNER[Math.floor(Date.now() / 100) % SPINNER.length]}`, "cyan");
  if (state === "needs-auth") return span("needs sign-in", "yellow");
  return span(state, state === "connected" ? "green" : state === "failed" ? "red" : "dim");
}

function entryState(status: ServerStatus): Span {
  const { scope } = status.entry;
  switch (status.state) {
    case "pending":
      return span(`[${scope}, pending approval]`, "yellow");
    case "rejected":
      return span(`[${scope}, rejected]`, "dim");
    case "shadowed":
      return span(`[${scope}, shadowed by ${status.by.scope}]`, "dim");
    case "invalid":
      return span("invalid", "red");
    case "disabled":
      return span("disabled", "dim");
    case "enabled":
      return span("not in use here", "dim");
  }
}

/** Why a server has no connection, and what to do about it. */
export function whyNotRunning(status: ServerStatus): string {
  switch (status.state) {
    case "pending":
      return "It comes from this project, and runs only once you approve it. Press a to review it.";
    case "rejected":
      return "You rejected it for this project. Press a to review it again.";
    case "shadowed":
      return `The ${status.by.scope} entry of the same name is used instead.`;
    case "invalid":
      return `Its entry cannot be used: ${status.entry.problem.message}`;
    case "disabled":
      return "It is off. Press d to turn it on.";
    case "enabled":
      return "This program does not use it.";
  }
}

// Finding an entry's line reads through its file, which is too slow for every frame.
const knownDetails = new WeakMap<ServerStatus, ServerDetails>();

export function detailsOf(status: ServerStatus): ServerDetails {
  if (!knownDetails.has(status)) knownDetails.set(status, detailServer(status));
  return knownDetails.get(status) as ServerDetails;
}

/** What is wrong, if anything. Secrets are masked. */
export function troubleFacts(status: ServerStatus, connection: Connection | undefined, app: App): Fact[] {
  if (!connection) return [["State", whyNotRunning(status), status.state === "invalid" ? "red" : undefined]];
  const { state, error } = connection;
  if (state === "needs-auth") return [["State", `${error?.message}. Press s to sign in.`, "yellow"]];
  // That hint only repeats the server's output, which the views show themselves.
  return [
    ["Error", error?.message, "red"],
    ["", error?.code !== "SERVER_EXITED" && error?.hintFor(app)],
  ];
}

/** What the entry is, and what its server says of itself. Secrets are masked. */
export function identityFacts(
  status: ServerStatus,
  connection: Connection | undefined,
  home?: string,
): Fact[] {
  const { target, transport, scope, source, line } = detailsOf(status);
  const file = home && source.startsWith(home + sep) ? `~${source.slice(home.length)}` : source;
  const details = connection?.state === "connected" ? connection.details : undefined;
  const info = details?.serverInfo;
  return [
    [transport === "stdio" ? "Command" : "URL", target],
    ["From", `${line ? `${file}:${line}` : file} (${scope})`],
    ["Server", info && `${info.name} ${info.version}`],
    ["Protocol", details && `${details.protocolVersion} · started in ${details.startMs} ms`],
  ];
}

/** The last words of a server that has exited. */
export function lastOutput(connection: Connection | undefined): Fact {
  if (connection?.error?.code !== "SERVER_EXITED") return ["", undefined];
  const words = connection.lastWords();
  const [label, lines] = words.length > 0 ? ["Stderr", words] : ["Stdout", connection.strayLines()];
  return [label, lines.slice(-LAST_LINES).join("\n")];
}
