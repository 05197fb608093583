import { existsSync } from "node:fs";
import { join } from "node:path";
import { findProject, type ServerDefinition } from "@mcpyard/config";
import {
  type ClientName,
  clientFormat,
  clientTitle,
  codeFromFolder,
  type FoundServer,
  fromClientEntry,
  type Loss,
  leaveToClient,
  withDenials,
} from "@mcpyard/config/clients";
import { escapeTemplate, type Host } from "@mcpyard/core";
import { literalSecrets } from "@mcpyard/core/secrets";
import { keepFolder } from "../incoming.js";
import { notesOnBareNames, withClientsVariables } from "./variables.js";

/** Why a server stays with its client. */
export class Unmovable implements Loss {
  constructor(
    readonly path: string,
    readonly reason: string,
  ) {}
}

/** A client's server as an entry of ours that behaves the same behind a bridge, in each of `projects`. Throws `Unmovable`. */
export function arrive(client: ClientName, server: FoundServer, projects: readonly string[], host: Host) {
  const title = clientTitle(client);
  if (!server.definition) throw new Unmovable(server.losses[0]?.path ?? "", server.losses[0]?.reason ?? "");
  const key = clientFormat(client).keyOnlyItCanHonour?.(server.raw as Record<string, unknown>);
  if (key) throw new Unmovable(key, `only ${title} can honour this setting`);
  if (literalSecrets(server.definition).includes("headersHelper"))
    throw new Unmovable("headersHelper", "a secret in a shell command cannot be moved to the store");

  const { raw, env: filledByClient } = leaveToClient(client, server.raw);
  const { definition: read = server.definition, losses } = fromClientEntry(client, raw);
  const { isSwitchedOff, denials, settingByTarget } = server.restrictions();
  if (settingByTarget)
    throw new Unmovable(
      "",
      `${title}'s "${settingByTarget}" goes by command or URL, which a bridge would change`,
    );
  const notes = losses.filter(({ path }) => /^(o?auth|scopes|env_vars)/.test(path));
  if (denials?.certain)
    notes.push({ path: "", reason: `some of its rules have exceptions, so only ${title} applies them` });

  const filtered = withDenials(keepFolder(client, read, host), denials?.certain ?? denials);
  const lenient = withClientsVariables(filtered, { client, raw, filledByClient }, host);
  const definition = inOwnFolder(lenient, server.folder, host);
  notes.push(...notesOnBareNames(definition));
  if (!server.folder) notes.push(...checkScripts(definition, projects, host));
  return {
    definition: isSwitchedOff ? { ...definition, disabled: true } : definition,
    filledByClient,
    notes,
  };
}

/** We never run a project's code for a user's entry, so one that lives on it cannot move. */
function checkScripts(definition: ServerDefinition, projects: readonly string[], { home }: Host): Loss[] {
  const { runsProject, scripts = [] } = codeFromFolder(definition, home) ?? {};
  const isIn = (folder: string) => (script: string) => existsSync(join(folder, script));
  const missing = scripts.filter((script) => !isIn(home)(script));
  if (runsProject || projects.some((folder) => missing.some(isIn(folder))))
    throw new Unmovable("", "it runs code from whichever folder it is started in; give it a full path first");
  return scripts.map((script) => ({
    path: "",
    reason: `${script} will be taken from your home folder, and never from a project`,
  }));
}

/** Our local entries start at the project's root, and the client may have kept this one for a subfolder. */
function inOwnFolder(definition: ServerDefinition, folder: string | undefined, host: Host): ServerDefinition {
  const isBelowRoot = folder && findProject(folder, host.home).root !== folder;
  return isBelowRoot && definition.cwd === undefined
    ? { ...definition, cwd: escapeTemplate(folder) }
    : definition;
}
