import {
  type Config,
  type ConfigFile,
  type ConfigOptions,
  type Gap,
  isClaudeDesktop,
  isClaudeLocal,
  loadConfig,
  type Problem,
  type Project,
  problemFrom,
  type Scope,
} from "@mcpyard/config";
import { type Host, type HostOptions, resolveHost, type StateFile, YardError } from "@mcpyard/core";
import { type ApprovedServer, issueApproval } from "./approved-server.js";
import { originOf } from "./origin.js";
import { isStandIn, withStandIns } from "./stand-ins.js";
import { decideStates, type EntryState } from "./states.js";
import { decisionStore, switchStore } from "./stores.js";

/** An entry with the gate's verdict on it. */
export type ServerStatus = EntryState;

/** The gate's verdict on an entry. Only an `enabled` one may run. */
export type ServerState = ServerStatus["state"];

/** Every configured server at one moment. */
export interface ServerList {
  readonly project: Project;
  /** Every entry, highest precedence first. */
  readonly statuses: readonly ServerStatus[];
  /** The servers that may run: one for each `enabled` status. */
  readonly approved: readonly ApprovedServer[];
  /** Faults of whole files, the state files included. */
  readonly problems: readonly (Problem & { scope?: Scope })[];
  readonly files: readonly ConfigFile[];
  /** The files whose entries could not all be read. */
  readonly gaps: readonly Gap[];
  /** The files that hold decisions and on/off choices. With `files`, all that a watcher needs. */
  readonly stateFiles: readonly string[];
}

/** Reads every scope and applies the gate. It runs nothing, and a bad file or entry never throws. */
export function loadServers(options: ConfigOptions = {}): ServerList {
  return applyGate(loadConfig(options), resolveHost(options));
}

/** Which servers to read, or a list that has been read. */
export interface GateOptions extends ConfigOptions {
  /** A list that was just loaded with these options, to save reading every file again. */
  list?: ServerList;
}

/** The list once a decision or a switch has changed. No config file is read again. */
export function withNewChoices(list: ServerList, options: HostOptions): ServerList {
  const entries = list.statuses.map(({ entry }) => entry).filter((entry) => !isStandIn(entry));
  const problems = list.problems.filter(({ scope }) => scope) as Config["problems"];
  return applyGate({ ...list, entries, problems }, resolveHost(options));
}

function applyGate(config: Config, host: Host): ServerList {
  const { project, files, gaps, problems: configProblems } = config;
  const problems: ServerList["problems"][number][] = [...configProblems];
  function read<T>(store: StateFile<T>, consequence: string): T | undefined {
    try {
      return store.read();
    } catch (error) {
      const problem = problemFrom(error, store.path);
      const hint = error instanceof YardError && error.hint ? ` ${error.hint}` : "";
      problems.push({ ...problem, message: `${problem.message}. ${consequence}.${hint}` });
      return undefined;
    }
  }

  const stores = [decisionStore(host), switchStore(host)] as const;
  const decisions = read(stores[0], "No project server is approved")?.decisions.filter(
    (row) => row.project === project.key,
  );
  // With only the configs that were named, the project's entries are not missing but left out.
  const readsProject = files.some(({ scope }) => scope === "project");
  let origin: string | undefined;
  const statuses = decideStates(readsProject ? withStandIns(config, decisions) : config.entries, {
    decisions,
    origin: () => (origin ??= originOf(project)),
    switches: read(stores[1], "Every server is off")?.switches.filter(
      (row) => (row.project ?? project.key) === project.key,
    ),
  });
  const approved = statuses.flatMap(({ state, entry }) => {
    if (state !== "enabled") return [];
    const belongsToProject = entry.scope === "project" || entry.scope === "local" || isClaudeLocal(entry);
    if (belongsToProject) return issueApproval(entry, { folder: project.root, projectRoot: project.root });
    const folder = isClaudeDesktop(entry) ? host.home : host.cwd;
    const isVisitor = entry.scope === "user" || entry.scope === "claude";
    return issueApproval(entry, { folder, projectRoot: project.root, isVisitor });
  });
  return {
    project,
    statuses,
    approved,
    problems,
    files,
    gaps,
    stateFiles: stores.map((store) => store.path),
  };
}
