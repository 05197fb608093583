import type { ServerDefinition } from "@mcpyard/config";
import {
  type ClientName,
  type ClientPlace,
  clientFormat,
  clientServerName,
  clientTitle,
  type HiddenSecret,
  hideSecrets,
  type Loss,
  toClientEntry,
} from "@mcpyard/config/clients";
import type { Host } from "@mcpyard/core";

/** A server as a client will hold it. */
export interface Translated {
  /** The name in the client. */
  readonly name: string;
  /** Absent if the client cannot run it. */
  readonly entry?: Record<string, unknown> | undefined;
  readonly losses: readonly Loss[];
}

/** A translated server, and where it belongs. */
export interface Placed extends Translated {
  readonly ownName: string;
  /** The file that it came from. */
  readonly source?: string | undefined;
  readonly place: ClientPlace;
  /** The project that it belongs to, in a file that all projects share. */
  readonly project?: string | undefined;
}

export interface Destination {
  readonly client: ClientName;
  readonly host: Host;
  readonly projectRoot: string;
  readonly exposure?: Exposure | undefined;
}

/** Why literal secrets must stay out of a destination, and the other way to get them in. */
export interface Exposure {
  readonly cause: string;
  readonly otherwise: string;
  readonly isPrinted?: boolean;
}

/** No variable is ever expanded here, so only a secret that the config spells out can be in the result. */
export function translate(ownName: string, source: ServerDefinition, destination: Destination): Translated {
  const { client, host, projectRoot, exposure } = destination;
  const name = clientServerName(client, ownName);
  const renamed =
    name === ownName ? [] : [{ path: "", reason: `${clientTitle(client)} knows it as "${name}"` }];
  function attempt(
    definition: ServerDefinition,
    hidden: readonly HiddenSecret[] = [],
    isMasked = false,
  ): Translated {
    // It may run, so it is on, whatever its own file says.
    const { entry, losses } = toClientEntry(
      client,
      { ...definition, disabled: undefined },
      { ...host, projectRoot },
    );
    if (!entry) return { name, losses };
    const secrets = hidden.map(({ path, variables }) => {
      const fix = isMasked ? "put it in place of ***" : `set ${variables.join(" and ") || "its variable"}`;
      return {
        path,
        reason: `${exposure?.cause}, so the secret is left out; ${fix}, or ${exposure?.otherwise}`,
      };
    });
    return { name, entry, losses: [...renamed, ...secrets, ...losses] };
  }

  const whole = attempt(source);
  if (!whole.entry || !exposure) return whole;
  const { isPrinted } = exposure;
  // Such a client forwards a variable only under its own name.
  const safe = hideSecrets(ownName, source, {
    isPrinted,
    keepEnvNames: clientFormat(client).serverEnv === "named",
  });
  const withReferences = safe.hidden.length > 0 ? attempt(safe.definition, safe.hidden) : whole;
  if (withReferences.entry) return withReferences;
  // The client takes no variable there. Stars are for a person to replace, and would only break a file.
  if (isPrinted)
    return attempt(hideSecrets(ownName, source, { mask: true, isPrinted }).definition, safe.hidden, true);
  const reason = `holds a secret, and ${exposure.cause}; ${exposure.otherwise}`;
  return { name, losses: safe.hidden.map(({ path }) => ({ path, reason })) };
}
