import type { Connection, Yard } from "@mcpyard/client";
import { describeWithheld } from "@mcpyard/config";
import type { YardError } from "@mcpyard/core";
import { type App, describeRemedy, type ErrorCode, spellOption } from "@mcpyard/core";
import type { Checkup, Finding, FindingKind } from "../report.js";
import { checkSignIn } from "./sign-in.js";
import { checkTools } from "./tools.js";

export interface Thresholds {
  /** A start that takes longer is reported. Default: 10 s. */
  slowStartMs: number;
  /** A server whose tools take more tokens is reported. Default: 10,000. */
  manyTokens: number;
}

export interface Examination {
  readonly checkup: Checkup;
  readonly findings: Finding[];
}

const EVIDENCE_LINES = 12;

const KINDS: Partial<Record<ErrorCode, FindingKind>> = {
  VARIABLE_UNSET: "variable-unset",
  COMMAND_NOT_FOUND: "command-not-found",
};

/** The hints of these errors repeat the server's output, which a finding has as its evidence. */
function fixesFor(app: App): Partial<Record<ErrorCode, string>> {
  const ifSlow = `If it is only slow, raise ${spellOption(app, "startTimeoutMs")}.`;
  return {
    SERVER_EXITED: "Run its command by hand, and check its args and env against its README.",
    START_TIMEOUT: `Check that it speaks MCP. ${ifSlow}`,
    TIMEOUT: `Check what it is waiting for. ${ifSlow}`,
  };
}

/** Starts one approved server, lists its tools, and says how that went. */
export async function examine(
  yard: Yard,
  connection: Connection,
  { slowStartMs = 10_000, manyTokens = 10_000 }: Partial<Thresholds>,
): Promise<Examination> {
  const { name } = connection;
  const { app } = yard.options;
  // It fails only if the entry was changed meanwhile. A server's own failure shows in its state.
  await yard.listTools({ server: name, refresh: true }).catch(() => {});
  const { state, error, details } = connection;
  const [stderr, stray] = [connection.stderr(), connection.strayLines()];
  // After a failure the catalogue is the cache's, which says nothing of today.
  const tools = state === "connected" && !error ? checkTools(yard, connection, manyTokens) : undefined;
  const signIn = await checkSignIn(yard, connection);

  const findings = [...signIn.findings, ...(tools?.findings ?? [])];
  // A policy that cannot be read is one finding, not one for each server.
  if (error && state !== "needs-auth" && error.message !== yard.oversight.error?.message)
    findings.push(failure(connection, error, app));
  await nameWithheld(findings, yard, connection);
  if (details && details.startMs > slowStartMs) {
    findings.push({
      kind: "slow-start",
      severity: "warning",
      message: `took ${(details.startMs / 1000).toFixed(1)} s to start, and an agent may not wait that long`,
      fix: "Install it instead of fetching it at each start, or use it through the gateway.",
    });
  }
  if (stray.length > 0) {
    findings.push({
      kind: "stray-stdout",
      severity: "warning",
      message: `prints lines on stdout that are not MCP; ${app.name} skips them, but other clients may fail`,
      evidence: stray.slice(-EVIDENCE_LINES),
      fix: "Make it log to stderr.",
    });
  }
  const { startMs, protocolVersion } = details ?? {};
  return {
    checkup: {
      state,
      startMs,
      protocolVersion,
      signIn: signIn.state,
      tools: tools?.count,
      tokens: tools?.tokens,
      stderr,
    },
    findings,
  };
}

/** A server that lacks its key may exit, hang, or just offer nothing. */
async function nameWithheld(findings: Finding[], yard: Yard, connection: Connection): Promise<void> {
  const index = findings.findIndex(({ kind }) =>
    ["start-failed", "listing-failed", "no-tools"].includes(kind),
  );
  const finding = findings[index];
  const resolved =
    finding &&
    (await yard.oversight
      .of(connection)
      ?.resolve()
      .catch(() => undefined));
  const note = resolved && describeWithheld(resolved);
  if (note && !finding.fix.includes(note)) findings[index] = { ...finding, fix: `${finding.fix} ${note}` };
}

function failure(connection: Connection, error: YardError, app: App): Finding {
  const { code, message, remedy } = error;
  const { name, state } = connection;
  const words = connection.lastWords();
  return {
    kind: KINDS[code] ?? (state === "connected" ? "listing-failed" : "start-failed"),
    severity: "error",
    // A finding names its server apart from its message.
    message: message.replace(`"${name}" `, "").replace(`"${name}": `, ""),
    evidence: words.length > 0 ? words : undefined,
    fix:
      fixesFor(app)[code] ??
      error.hintFor(app) ??
      `Check the server's own logs. ${describeRemedy({ action: "get", server: name }, app)}`,
    remedy,
  };
}
