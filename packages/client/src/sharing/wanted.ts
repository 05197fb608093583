import { pathToFileURL } from "node:url";
import type { ResolvedServer, StdioDefinition } from "@mcpyard/config";
import { canonicalJson, isInside, mapValues, sha256, statOf } from "@mcpyard/core";
import { inheritEnvOf, type PolicyLayer, sandboxLayers } from "@mcpyard/policy";
import type { ApprovedServer } from "@mcpyard/trust";
import type { Settings } from "../options.js";
import type { Launch } from "../oversight/launch.js";
import { EVERY_CAPABILITY } from "../relayed-client.js";
import { rootsOf } from "../session/roots.js";
import type { Target } from "../session/target.js";
import { meaningOf, withoutSession } from "./environment.js";
import type { Wanted } from "./protocol.js";

interface Entry {
  readonly server: ApprovedServer;
  readonly resolved: ResolvedServer;
  readonly settings: Settings;
}

/** The entry as it runs when it is shared. */
export function asShared(entry: Entry): ResolvedServer {
  const { projectRoot } = entry.server;
  const isOfProject =
    isInside(projectRoot, entry.resolved.cwd) ||
    rootsOf(entry as Target).some(({ uri }) => uri === pathToFileURL(projectRoot).href);
  return withoutSession(entry.resolved, isOfProject);
}

/** What to ask the keeper for. */
export function wantedFor(entry: Entry, launch: Launch | undefined, layers: readonly PolicyLayer[]): Wanted {
  const { server, resolved, settings } = entry;
  const { command, args } = resolved.definition as StdioDefinition;
  const { cwd, env } = resolved;
  const roots = rootsOf(entry as Target);
  const allowances = sandboxLayers(layers, server.name).map(({ read, write, net }) => [read, write, net]);
  // A confined server reads its project, and its private folder goes by its scope.
  const sandbox = allowances.length > 0 ? [allowances, server.projectRoot, server.scope] : undefined;
  // A profile's layers differ side by side, where a file's have replaced what was there.
  const lasting = layers.filter((layer) => layer.scope !== "session");
  const terms = [server.digest(), sandboxLayers(lasting, server.name), inheritEnvOf(lasting, server.name)];
  const variables = Object.entries(env).map(([name, value]) => [`$${name}`, meaningOf(name, value)]);
  // A folder that was deleted and made again is another.
  const folder = [cwd, statOf(cwd)?.ino];
  const parts = {
    command: [command, ...args],
    folder,
    roots,
    sandbox,
    ...Object.fromEntries(variables),
  };
  const traits = mapValues(parts, (part) => sha256(JSON.stringify(part ?? null)));
  const { name, scope, projectRoot: project } = server;
  return {
    ...{ name, scope, project, folder: cwd, traits, roots },
    // With the name, since two entries side by side are meant as two servers.
    key: sha256(canonicalJson([name, traits])).slice(0, 32),
    digest: sha256(JSON.stringify(terms)),
    plan: launch?.plan ?? { command, args, cwd, env },
    offer: EVERY_CAPABILITY,
    maxMessageBytes: settings.maxMessageBytes,
  };
}
