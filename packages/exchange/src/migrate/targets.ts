import {
  entryJson,
  findProject,
  isClaudeLocal,
  loadConfig,
  prepareEntry,
  type ServerDefinition,
  type ServerEntry,
} from "@mcpyard/config";
import type { ClientName } from "@mcpyard/config/clients";
import { canonicalJson, type Host, LITERAL_DOLLAR } from "@mcpyard/core";
import { SecretMover } from "@mcpyard/manage";
import { type Switch, switchStore } from "@mcpyard/trust/choices";
import { withoutShellValues } from "../desktop.js";
import { switchesForCopy } from "../incoming.js";
import { type OwnRule, rulesNaming } from "./rules.js";

/** A client's server on its way in. */
export interface Arrival {
  readonly client: ClientName;
  readonly file: string;
  readonly name: string;
  /** The project of a local server. */
  readonly folder?: string | undefined;
  readonly definition: ServerDefinition;
  /** The projects in which the client has it switched off. */
  readonly offIn: readonly string[];
  /** What the client denies of it in single projects. */
  readonly denied: readonly OwnRule[];
}

/** The entry of ours that a bridge leads to. */
export interface Target {
  readonly name: string;
  readonly scope: "user" | "local";
  readonly folder?: string | undefined;
  readonly definition: ServerDefinition;
  /** All that has to be written, unless our config has the entry already. */
  readonly fresh?: {
    json: unknown;
    secrets: ReadonlyMap<string, string>;
    switches: readonly Switch[];
    rules: readonly OwnRule[];
  };
}

/** Finds each server an equal entry of ours or a free name, as if the earlier ones had been added. */
export class Targets {
  readonly #secrets: SecretMover;
  readonly #switches: Switch[];
  readonly #synced: readonly ServerEntry[];
  /** By project key, or `undefined` for user scope. An invalid entry has a name and no target. */
  readonly #scopes = new Map<string | undefined, Map<string, Target | undefined>>();

  constructor(readonly host: Host) {
    this.#secrets = new SecretMover(host);
    this.#switches = switchStore(host).read().switches;
    this.#synced = loadConfig(host).entries.filter(
      (entry) => entry.scope === "claude" && !isClaudeLocal(entry),
    );
  }

  async choose(arrival: Arrival): Promise<{ target: Target; isMerged: boolean }> {
    const { client, name: wanted, folder, definition, offIn, denied } = arrival;
    const scope = folder ? "local" : "user";
    const project = folder && findProject(folder, this.host.home).key;
    const taken = this.#entriesOf(folder, project);
    const isOffOnlyHere = (rowScope: string, name: string) =>
      this.#switches.some(
        (row) =>
          !row.on &&
          row.scope === rowScope &&
          row.name === name &&
          (!project || (row.project ?? project) === project) &&
          !offIn.includes(row.project ?? ""),
      );

    let isOffHere = client.startsWith("claude") && isOffOnlyHere("claude", wanted);
    for (let count = 0; ; count++) {
      const name = count === 0 ? wanted : `${wanted.slice(0, 100)}-${client}${count > 1 ? `-${count}` : ""}`;
      const old = taken.get(name);
      if (old && (await this.#isSame(old.definition, definition))) {
        if (!isOffOnlyHere(scope, name)) return { target: old, isMerged: true };
        // The client would lose it. So it gets a copy, which is off for all but that client.
        isOffHere = true;
      }
      if (taken.has(name) || (await this.#belongsToSynced(name, arrival))) continue;

      const secured = await this.#secrets.secure(
        name,
        isOffHere ? { ...definition, disabled: true } : definition,
      );
      const json = prepareEntry(name, entryJson({ definition: secured.definition, extras: {} }), scope);
      const rows = offIn.map((key) => ({ name, project: key, on: false }));
      const switches = switchesForCopy(rows, { name, scope, project: project ?? "" });
      const rules = [...(name === wanted ? [] : rulesNaming(wanted, folder, this.host)), ...denied];
      const fresh = { json, secrets: secured.secrets, switches, rules };
      const target: Target = { name, scope, folder, definition: secured.definition, fresh };
      this.#switches.push(...switches);
      taken.set(name, target);
      return { target, isMerged: false };
    }
  }

  #entriesOf(folder: string | undefined, project: string | undefined): Map<string, Target | undefined> {
    const scope = folder ? "local" : "user";
    const entries =
      this.#scopes.get(project) ??
      new Map(
        entriesOfScope(this.host, folder).map(
          ({ name, definition }) => [name, definition && { name, scope, folder, definition }] as const,
        ),
      );
    this.#scopes.set(project, entries);
    return entries;
  }

  /** A user entry would hide the different server that the name now leads to. */
  async #belongsToSynced(name: string, { file, folder, definition }: Arrival): Promise<boolean> {
    const holder = folder ? undefined : this.#synced.find((entry) => entry.name === name);
    if (!holder || (holder.source === file && holder.name === name)) return false;
    return !holder.definition || !(await this.#isSame(holder.definition, definition));
  }

  async #isSame(ours: ServerDefinition, theirs: ServerDefinition): Promise<boolean> {
    const own = identity(await this.#secrets.reveal(ours));
    const { root } = findProject(this.host.cwd, this.host.home);
    return own === identity(theirs) || own === identity(withoutShellValues(theirs, this.host, root));
  }
}

/** What makes two entries the same server with the same tools. */
function identity(definition: ServerDefinition): string {
  const {
    disabled,
    alwaysLoad,
    typeInferred,
    includeTools,
    excludeTools = [],
    ...rest
  } = { typeInferred: false, ...withoutInheritList(definition) };
  const filters = { includeTools: includeTools?.toSorted() ?? null, excludeTools: excludeTools.toSorted() };
  return canonicalJson(JSON.parse(JSON.stringify({ ...rest, ...filters })))
    .replaceAll(":-}", "}")
    .replaceAll(LITERAL_DOLLAR, (dollar, at, all) => (/\w/.test(all[at + dollar.length]) ? "$" : dollar));
}

/** One client passes a variable on by name, where another refers to it. */
function withoutInheritList(definition: ServerDefinition): ServerDefinition {
  if (definition.type !== "stdio" || !Array.isArray(definition.inheritEnv)) return definition;
  const referred = Object.fromEntries(definition.inheritEnv.map((name) => [name, `\${${name}}`]));
  return { ...definition, env: { ...referred, ...definition.env }, inheritEnv: undefined };
}

/** Our user entries, or the local ones of a folder. */
export function entriesOfScope(host: Host, folder: string | undefined): readonly ServerEntry[] {
  return loadConfig({ ...host, cwd: folder ?? host.cwd, scopes: [folder ? "local" : "user"] }).entries;
}

/** Whether one of `entries` is what the plan took it for. */
export function isAsPlanned({ name, definition }: Target, entries: readonly ServerEntry[]): boolean {
  const found = entries.find((entry) => entry.name === name)?.definition;
  return found !== undefined && identity(found) === identity(definition);
}
