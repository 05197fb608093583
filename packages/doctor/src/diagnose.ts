import { type Connection, openYard, type Yard, type YardOptions } from "@mcpyard/client";
import { type Problem, projectFile } from "@mcpyard/config";
import { errorCode, MCPYARD, resolveHost } from "@mcpyard/core";
import { readRestrictions } from "@mcpyard/policy";
import { loadServers, type ServerStatus, summarizeServer } from "@mcpyard/trust";
import { checkBridges } from "./checks/bridges.js";
import { readClients } from "./checks/client-files.js";
import { checkEntry } from "./checks/entries.js";
import { checkFiles } from "./checks/files.js";
import { checkMissing } from "./checks/missing.js";
import { checkModes } from "./checks/modes.js";
import { checkLog, checkPolicy } from "./checks/policy.js";
import { checkRoutes } from "./checks/routes.js";
import { type Examination, examine, type Thresholds } from "./checks/running.js";
import { checkSharing } from "./checks/sharing.js";
import { staleRuleFinder } from "./checks/stale-rules.js";
import type { Finding, Report } from "./report.js";

/** What to diagnose, and who hears of its progress. */
export interface DoctorOptions extends Omit<YardOptions, "only" | "watch">, Partial<Thresholds> {
  /** Examines only the entries of these names, and explains those that do not exist. Default: all. */
  servers?: readonly string[];
  /** Faults in other settings of the user config, such as the launcher's, to report with the rest. */
  settingProblems?: readonly Problem[];
  /** Told which servers are still awaited, at first and after each. */
  onProgress?(awaited: readonly string[]): void;
}

const SEVERITIES = ["error", "warning", "info"];

/** Reads every file, starts each approved server once, and reports what it finds. Nothing else is run. */
export async function diagnose(options: DoctorOptions = {}): Promise<Report> {
  const host = resolveHost(options);
  const names = options.servers?.length ? [...new Set(options.servers)] : undefined;
  const yard = await openYard({ ...options, only: names }).catch((error) => {
    // Then nothing may run, and the file is a finding.
    if (errorCode(error) !== "CONFIG_INVALID") throw error;
  });
  const list = yard ? yard.servers : loadServers(options);
  const clients =
    options.strictMcpConfig || host.app.name !== MCPYARD.name ? undefined : readClients(host, list.project);
  const examinations = yard
    ? await examineAll(yard, options, staleRuleFinder(yard, list.project, clients)).finally(() =>
        yard.close(),
      )
    : undefined;
  const restrictionsOf = readRestrictions({ ...options, ...host });
  const routes = checkRoutes({
    ours: list.approved,
    clients: clients ?? new Map(),
    isRestricted: (server) => restrictionsOf(server).length > 0,
    projectFile: projectFile(list.project),
    app: host.app,
  });

  const statuses = list.statuses.filter(({ entry }) => names?.includes(entry.name) ?? true);
  const examinationOf = ({ state, entry }: ServerStatus) =>
    state === "enabled" ? examinations?.get(entry.name) : undefined;
  const findings = [
    ...checkFiles(list, options.settingProblems ?? []),
    ...(yard ? [...checkPolicy(yard), ...checkLog(yard, yard.connections())] : []),
    ...(yard ? await checkSharing(yard) : []),
    ...checkModes(list, host),
    ...checkMissing(list, names, { ...options, ...host }),
    ...checkBridges(clients ?? new Map(), list, host).filter(
      ({ server = "" }) => names?.includes(server) ?? true,
    ),
    ...routes.filter(({ server }) => !names || statuses.some(({ entry }) => entry.name === server)),
    ...statuses.flatMap((status) => {
      const { name, source } = status.entry;
      const found = [...checkEntry(status, host.app), ...(examinationOf(status)?.findings ?? [])];
      return found.map((finding) => ({ server: name, source, line: status.entry.line(), ...finding }));
    }),
  ].sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));

  return {
    ok: findings.every(({ severity }) => severity !== "error"),
    project: list.project.root,
    files: list.files.map((file) => ({
      ...file,
      servers: list.statuses.filter(({ entry }) => entry.source === file.path).length,
    })),
    servers: statuses.map((status) => ({
      ...summarizeServer(status),
      checkup: examinationOf(status)?.checkup,
    })),
    findings,
  };
}

async function examineAll(
  yard: Yard,
  options: DoctorOptions,
  staleRules: (connection: Connection) => Finding[],
): Promise<Map<string, Examination>> {
  const connections = yard.connections();
  const examinations = new Map<string, Examination>();
  const report = () =>
    options.onProgress?.(connections.flatMap(({ name }) => (examinations.has(name) ? [] : name)));
  report();
  await Promise.all(
    connections.map(async (connection) => {
      const examination = await examine(yard, connection, options);
      if (examination.checkup.tools !== undefined) examination.findings.push(...staleRules(connection));
      examinations.set(connection.name, examination);
      report();
      // Hundreds of servers should not all be running by the end.
      void connection.disconnect();
    }),
  );
  return examinations;
}
