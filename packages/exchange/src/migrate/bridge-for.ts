import { definitionReferences } from "@mcpyard/config";
import {
  type ClientName,
  clientFormat,
  clientSettings,
  type FoundServer,
  toClientEntry,
} from "@mcpyard/config/clients";
import { isInside, realTarget } from "@mcpyard/core";
import { bridgeDefinition, type Launch } from "../bridge.js";
import { askedFor } from "../inherited.js";
import { Unmovable } from "./arrive.js";
import type { Reading } from "./reading.js";
import type { Target } from "./targets.js";

type Entry = Record<string, unknown>;

/** The entry that takes a server's place in its client's file. It keeps the client's own settings. */
export function bridgeFor(
  server: FoundServer,
  target: Target,
  filledByClient: Record<string, string>,
  launch: Launch,
  ours: Reading,
): Entry {
  const { client, host } = launch;
  const { folder, raw } = server;
  const format = clientFormat(client);
  const { name, scope, definition } = target;
  const startMs = format.startTimeoutMs?.(raw as Entry);
  // The client filled these in before, set now or not, and may not pass its environment on.
  const mayWithhold = format.serverEnv === "no-secrets" || (format.isDesktop && format.syntax.env);
  const referred = (mayWithhold ? definitionReferences(definition) : []).filter(({ kind }) => kind === "env");
  const orEmpty = format.syntax.defaults ? ":-" : "";
  const bridge = bridgeDefinition(
    { name, scopes: [scope], definition, turnOn: definition.disabled },
    {
      ...launch,
      inherited: format.serverEnv ? askedFor(target, client, ours.layers, host) : [],
      // A repository at the home folder is the client's project in its subfolders too, but not ours.
      project: folder && isInside(folder, realTarget(host.home)) ? folder : undefined,
      env: {
        ...Object.fromEntries(referred.map(({ name }) => [name, `\${${name}${orEmpty}}`])),
        ...(startMs && { MCPYARD_START_TIMEOUT_MS: `${Math.ceil(startMs)}` }),
      },
    },
  );
  const { entry, losses } = toClientEntry(client, bridge, { ...host, projectRoot: host.cwd });
  if (!entry) throw new Unmovable("", `its bridge cannot be written: ${losses[0]?.reason}`);
  const envKey = envKeyOf(client);
  if (Object.keys(filledByClient).length > 0)
    entry[envKey] = { ...(entry[envKey] as Entry), ...filledByClient };
  return { ...entry, ...clientSettings(client, raw) };
}

/** The key under which a client's entry has its variables. */
export function envKeyOf(client: ClientName): string {
  return clientFormat(client).fields.find(({ ours }) => ours === "env")?.theirs ?? "env";
}
