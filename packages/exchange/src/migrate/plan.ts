import {
  findProject,
  type Problem,
  problemFrom,
  readUserConfig,
  type ServerDefinition,
} from "@mcpyard/config";
import {
  bridgeTarget,
  CLIENTS,
  type ClientName,
  clientFormat,
  clientPlaces,
  clientTitle,
  entryTexts,
  type FoundServer,
  type Loss,
  withStartupWait,
} from "@mcpyard/config/clients";
import { errorMessage, type HostOptions, resolveHost, YardError } from "@mcpyard/core";
import { type Launch, leadsToUs } from "../bridge.js";
import { applySteps, type Step } from "./apply.js";
import { arrive, Unmovable } from "./arrive.js";
import { bridgeFor } from "./bridge-for.js";
import { migratedFiles } from "./journal.js";
import { overlaysOf } from "./overlays.js";
import { Reading } from "./reading.js";
import { repairedBridge } from "./repair.js";
import { readSettled } from "./rewrite.js";
import { projectDenials } from "./rules.js";
import { Targets } from "./targets.js";
import { projectsOf, serversOfUserFile } from "./user-file.js";

/** Which clients to migrate, and what their bridges run. */
export interface MigrateOptions extends HostOptions {
  /** Default: all. */
  clients?: readonly ClientName[] | undefined;
  /** The words that start the app on this machine. Default: its command, which the clients must then find. */
  program?: readonly string[] | undefined;
}

/** What becomes of one server. It holds no secret; its text is foreign, so escape it to show it. */
export interface PlannedServer {
  /** Its name in the client, which stays. */
  readonly name: string;
  /** The project of a local server. */
  readonly folder?: string | undefined;
  /**
   * `move` adds an entry to our config, and `merge` uses an equal one. `repair` is for a bridge that
   * is out of date, as when its program has moved. `done` goes through us already, and `leave` stays as it is.
   */
  readonly action: "move" | "merge" | "repair" | "done" | "leave";
  /** Its name in our config. */
  readonly ownName?: string | undefined;
  /** The names under which its secrets are stored. */
  readonly secrets: readonly string[];
  /** It is remote and sends no credential of its own, so a sign-in made in the client has to be made again. */
  readonly mayNeedSignIn?: boolean;
  /** What changes on the way, or why it is left. */
  readonly notes: readonly Loss[];
}

/** The plan for one file of one client. */
export interface FilePlan {
  readonly client: ClientName;
  readonly file: string;
  readonly servers: readonly PlannedServer[];
  /** A setting of the client's that is added to the file, so that its turns wait for the bridges. */
  readonly addsSetting?: string | undefined;
  /**
   * Carries it out, whether or not the other plans are. It can be killed at any moment and run again.
   * An entry that has changed since the plan was made is left as it is, and is among the problems.
   */
  apply(): Promise<{ problems: Problem[] }>;
}

/** Plans to move each client's own servers into our config, behind bridges. It writes and runs nothing. */
export async function planMigration(
  options: MigrateOptions = {},
): Promise<{ plans: FilePlan[]; problems: Problem[] }> {
  const host = resolveHost(options);
  const { clients = CLIENTS, program } = options;
  // Throws if it is broken, when every name would look free.
  readUserConfig(host);
  const targets = new Targets(host);
  const plans: FilePlan[] = [];
  const problems: Problem[] = [];
  for (const client of CLIENTS.filter((name) => clients.includes(name))) {
    for (const { scope, file, isInRepository } of clientPlaces(
      client,
      host,
      findProject(host.cwd, host.home),
    )) {
      if (scope !== "user") continue;
      try {
        const plan = await planFile(file, { client, host, program }, targets, isInRepository);
        if (plan) plans.push(plan);
      } catch (error) {
        problems.push(problemFrom(error, file));
      }
    }
  }
  return { plans, problems };
}

async function planFile(
  file: string,
  launch: Launch,
  targets: Targets,
  isInRepository: boolean,
): Promise<FilePlan | undefined> {
  const { client, host } = launch;
  const read = await readSettled(file, (text) => ({
    text,
    found: serversOfUserFile(client, file, text, host),
  }));
  if (!read || read.found.size === 0) return undefined;
  const texts = entryTexts(client, read.text, file);
  const projects = projectsOf(client, file, read.text, host);
  const overlays = overlaysOf(client, file, projects, host);
  const switchedOff = clientFormat(client).projectSwitches?.(host) ?? [];
  const lacksWait = withStartupWait(client, read.text, file, "migrate") !== read.text;
  const isMigrated = migratedFiles(client, host).includes(file);
  const ours = new Reading(host);
  const steps: Step[] = [];

  async function planServer(server: FoundServer): Promise<Omit<PlannedServer, "name">> {
    const { name, folder, definition } = server;
    if (leadsToUs(definition)) {
      const entry =
        repairedBridge(server, launch, ours) ?? (isMigrated && lacksWait && (server.raw as Step["entry"]));
      if (entry) steps.push({ server, entry });
      const ownName = bridgeTarget(definition)?.name;
      return { action: entry ? "repair" : "done", ownName, secrets: [], notes: [] };
    }
    if (isInRepository) throw new Unmovable("", "the file is in a repository");
    const { definition: arriving, filledByClient, notes } = arrive(client, server, projects, host);
    if (overlays.has(name))
      throw new Unmovable(
        "",
        `${clientTitle(client)} merges it with the entry in ${overlays.get(name)}; rename one`,
      );
    // Throws if the entry could not be put back.
    texts.piecesOf(server.path);
    const offIn = switchedOff.flatMap((row) => (row.name === name ? row.project : []));
    const denied = client === "claude" ? projectDenials(server, projects, host) : [];
    const { target, isMerged } = await targets.choose({
      client,
      file,
      name,
      folder,
      definition: arriving,
      offIn,
      denied,
    });
    for (const project of new Set(isMerged ? [] : denied.map((rule) => rule.project)))
      notes.push({
        path: "",
        reason: `the settings in ${project} deny tools of it, so a rule there does too`,
      });
    if (!isMerged && (target.fresh?.rules.length ?? 0) > denied.length)
      notes.push({ path: "", reason: `"${target.name}" gets a copy of your rules for "${name}"` });
    steps.push({ server, target, entry: bridgeFor(server, target, filledByClient, launch, ours) });
    return {
      action: isMerged ? "merge" : "move",
      ownName: target.name,
      secrets: isMerged ? [] : [...(target.fresh?.secrets.keys() ?? [])],
      mayNeedSignIn: !isMerged && arriving.type !== "stdio" && !hasCredential(target.definition),
      notes,
    };
  }

  const servers: PlannedServer[] = [];
  for (const server of read.found.values()) {
    const planned = await planServer(server).catch((error): Omit<PlannedServer, "name"> => {
      if (!(error instanceof Unmovable || error instanceof YardError)) throw error;
      const note = error instanceof Unmovable ? { ...error } : { path: "", reason: errorMessage(error) };
      return { action: "leave", secrets: [], notes: [note] };
    });
    servers.push({ name: server.name, folder: server.folder, ...planned });
  }
  const changed = (name: string): Problem => ({
    severity: "error",
    source: file,
    message: `"${name}" has changed since the plan was made, so it was left; migrate again`,
  });
  const apply = () =>
    applySteps(client, file, steps, host).then(
      (left) => ({ problems: left.map(changed) }),
      (error) => ({ problems: [problemFrom(error, file)] }),
    );
  const adds = lacksWait && steps.some(({ target }) => target || isMigrated);
  return {
    client,
    file,
    servers,
    addsSetting: adds ? clientFormat(client).startupWaitKey : undefined,
    apply,
  };
}

function hasCredential(definition: ServerDefinition): boolean {
  return (
    definition.type !== "stdio" &&
    Boolean(definition.headersHelper || /\$\{/.test(JSON.stringify([definition.url, definition.headers])))
  );
}
