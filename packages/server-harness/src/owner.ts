import type { Call } from "@mcpyard/server-kit";

/** Whose a session is. Callers with no name cannot be told apart, so they are one owner. */
export interface Owner {
  readonly key: string | undefined;
  /** Aborted when the owner's credential is withdrawn. */
  readonly revoked: AbortSignal | undefined;
}

export function ownerOf({ context }: Call): Owner {
  const sender = context.http?.authInfo;
  return { key: sender?.clientId, revoked: sender?.extra?.revoked as AbortSignal | undefined };
}
