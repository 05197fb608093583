import { describeRecord, localTime, readLog } from "@mcpyard/audit";
import type { Connection, Yard } from "@mcpyard/client";
import { counted, quietly } from "@mcpyard/core";
import { isOfOneProject, sandboxLayers } from "@mcpyard/policy";
import { fixBy } from "../fix.js";
import type { Finding } from "../report.js";
import { findingOf } from "./files.js";

const RECENT_MS = 7 * 24 * 3_600_000;
const EVIDENCE_LINES = 12;

/** What keeps the policy from being read. */
export function checkPolicy({ oversight, servers }: Yard): Finding[] {
  const fix = "Correct it. No server starts and no call runs until then.";
  return oversight.policy.problems
    .filter(
      ({ source, line }) => !servers.problems.some((known) => known.source === source && known.line === line),
    )
    .map((problem) => findingOf("policy-invalid", problem, fix));
}

/** What rules and a pin make of the tools that a server has just listed. */
export function checkWithheld(yard: Yard, connection: Connection): Finding[] {
  const { name: server } = connection;
  const { app } = yard.options;
  const { withheld = [], drift } = yard.oversight.of(connection) ?? {};
  const findings: Finding[] = [];
  const those = (kind: string) =>
    withheld.filter(({ as }) => as === kind).map(({ label, reason }) => `${label}: ${reason}`);
  const [denied, held] = [those("denied"), those("held")];
  if (denied.length > 0) {
    const message = `has ${counted(denied.length, "tool")} denied by a rule`;
    findings.push({
      kind: "tools-denied",
      severity: "info",
      message,
      evidence: denied,
      ...fixBy({ action: "rules" }, app),
    });
  }
  if (drift?.lines.length) {
    findings.push({
      kind: "pin-drift",
      severity: "warning",
      message: `has changed since it was pinned, and has ${counted(held.length, "tool")} held`,
      evidence: [
        ...held,
        ...(drift.instructionsChanged ? ["Its instructions have changed, and are held"] : []),
      ],
      ...fixBy({ action: "pin", server }, app),
    });
  }
  return findings;
}

/** What the log has of the last week: changes of servers that have no pin, and what a sandbox has refused. */
export function checkLog(yard: Yard, connections: readonly Connection[]): Finding[] {
  const { options, oversight } = yard;
  const since = new Date(Date.now() - RECENT_MS);
  const recent = (event: "change" | "refusal") =>
    quietly(() => readLog({ ...options, event, since, last: 1_000 })) ?? [];
  const records = [...recent("change"), ...recent("refusal")];
  return connections.flatMap(({ name: server, server: entry }): Finding[] => {
    const own = records.filter(
      (record) =>
        record.server === server && (!isOfOneProject(entry) || record.project === entry.projectRoot),
    );
    const changes = oversight.policy.pins.find(entry).pin
      ? []
      : own.filter(({ event }) => event === "change");
    const refusals =
      sandboxLayers(oversight.policy.layers, server).length > 0
        ? own.filter((record) => record.event === "refusal")
        : [];
    const evidenceOf = (some: typeof own) =>
      some.slice(-EVIDENCE_LINES).map((record) => `${localTime(record)}: ${describeRecord(record).summary}`);
    const findings: Finding[] = [];
    if (changes.length > 0) {
      const message = "has changed its tools in the last week, and has no pin to hold a change back";
      findings.push({
        kind: "tools-changed",
        severity: "info",
        server,
        message,
        evidence: evidenceOf(changes),
        ...fixBy({ action: "pin", server }, options.app),
      });
    }
    const last = refusals.at(-1);
    if (last) {
      const message = "was refused a connection by its sandbox in the last week";
      findings.push({
        kind: "sandbox-refusal",
        severity: "info",
        server,
        message,
        evidence: evidenceOf(refusals),
        fix: last.hint ?? "Widen its sandbox, if it needs that host.",
      });
    }
    return findings;
  });
}
