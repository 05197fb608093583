import { counted, printable } from "@mcpyard/core";
import type { Finding, Report, ServerReport, Severity } from "@mcpyard/doctor";
import { print } from "../../terminal/output.js";
import { paint, type Style } from "../../terminal/style.js";
import { type Cell, printTable } from "../../terminal/table.js";
import { STATE_STYLES } from "../configure/state-style.js";
import { NO_SERVERS } from "../wording.js";

const STYLES: Record<Severity, Style> = { error: "red", warning: "yellow", info: "cyan" };
const MAX_EVIDENCE = 12;
const STDERR_LINES = 3;

/** The files, the servers, and last the findings, so that they are what stays on screen. */
export function printReport(report: Report): void {
  const { files, servers, findings } = report;
  if (files.length > 0) {
    printTable(["SCOPE", "FOUND", "FILE"], fileRows(report));
    print("");
  }
  if (servers.length > 0) {
    printTable(["SERVER", "SCOPE", "STATE", "START", "PROTOCOL", "TOOLS", "TOKENS"], servers.map(serverRow));
    print("");
  }
  for (const lines of [...servers.map(stderrLines), ...findings.map(findingLines)])
    if (lines.length > 0) print(`${lines.join("\n")}\n`);
  print(verdict(report));
}

function fileRows({ files, findings }: Report): Cell[][] {
  return files.map(({ scope, exists, servers, path }) => {
    const isAtFault = findings.some(({ kind, source }) => kind === "file-problem" && source === path);
    const text = !exists ? "no file" : isAtFault && servers === 0 ? "a problem" : counted(servers, "server");
    return [scope, { text, style: isAtFault ? "red" : exists ? undefined : "dim" }, path];
  });
}

function serverRow({ name, scope, state, checkup }: ServerReport): Cell[] {
  if (!checkup) return [name, scope, { text: state, style: STATE_STYLES[state] }];
  const { startMs, protocolVersion = "", signIn, tools, tokens } = checkup;
  const isUp = checkup.state === "connected";
  return [
    name,
    scope,
    { text: isUp && signIn === "signed-in" ? "signed in" : checkup.state, style: isUp ? "green" : "red" },
    startMs === undefined ? "" : `${startMs} ms`,
    protocolVersion,
    `${tools ?? ""}`,
    tokens ? `~${Number(tokens.toPrecision(2)).toLocaleString("en")}` : "",
  ];
}

/** A server that failed has its stderr in its finding. */
function stderrLines({ name, checkup }: ServerReport): string[] {
  if (!checkup?.stderr || checkup.tools === undefined) return [];
  const last = checkup.stderr.split(/\r?\n/).slice(-STDERR_LINES);
  return [`${paint("dim", "stderr:")} ${paint("bold", printable(name))}`, ...last.map(quoted)];
}

function findingLines({ severity, server, source, line, message, evidence = [], fix }: Finding): string[] {
  const place = source && [source, line].filter(Boolean).join(":");
  const subject = paint("bold", printable(server ?? place ?? ""));
  const more = evidence.length - MAX_EVIDENCE;
  return [
    `${paint(STYLES[severity], `${severity}:`)} ${subject}: ${printable(message)}`,
    ...evidence.slice(0, MAX_EVIDENCE).map(quoted),
    ...(more > 0 ? [quoted(`…and ${more} more; --json has them all`)] : []),
    ...(server !== undefined && place ? [paint("dim", `  at:  ${printable(place)}`)] : []),
    `  ${paint("green", "fix:")} ${fix.split("\n").map(printable).join("\n       ")}`,
  ];
}

function quoted(text: string): string {
  const shown = text.length > 500 ? `${text.slice(0, 500)}…` : text;
  return paint("dim", `  │ ${printable(shown.replaceAll("\t", "  "))}`);
}

function verdict({ servers, findings }: Report): string {
  const tallies = (["error", "warning"] as const).flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count > 0 ? paint(STYLES[severity], counted(count, severity)) : [];
  });
  if (tallies.length > 0) return tallies.join(", ");
  return servers.length > 0 ? paint("green", "No problems found.") : NO_SERVERS;
}
