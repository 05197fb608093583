import type { ClientCapabilities } from "@modelcontextprotocol/client";

/** What a server asks of its client, such as a sample from a model. */
export interface InputRequest {
  readonly method: string;
  readonly params?: Record<string, unknown> | undefined;
}

/** The client on the far side of a relay, in whose place a connection stands. */
export interface RelayedClient {
  /** What servers are offered for it. */
  readonly capabilities: ClientCapabilities;
  /** It speaks protocol 2026-07-28. */
  readonly isModern?: boolean;
  /** It is one of several, and so not the owner of this machine. */
  readonly isShared?: boolean;
  canAnswer(request: InputRequest): boolean;
  /** Its results, under the keys of the requests. */
  answer(requests: Record<string, InputRequest>, signal: AbortSignal): Promise<Record<string, unknown>>;
}

/** What a connection can answer by itself. */
export const OWN_CAPABILITIES: ClientCapabilities = { elicitation: { form: {}, url: {} }, roots: {} };

/** An older server is offered one set of capabilities for life, so with many clients it is all that any may have. */
export const EVERY_CAPABILITY: ClientCapabilities = {
  ...OWN_CAPABILITIES,
  sampling: {},
  extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
};

/** The part of an offer that a server's lists may depend on. */
export function offerKey({ extensions = {}, experimental = {}, ...named }: ClientCapabilities): string {
  return [named, extensions, experimental].flatMap(Object.keys).sort().join();
}

/** Whether lists that were made for `OWN_CAPABILITIES` lack nothing that this client should see at once. */
export function ownListsWillDo({ capabilities, isShared }: RelayedClient): boolean {
  return isShared || offerKey({ ...capabilities, ...OWN_CAPABILITIES }) === offerKey(OWN_CAPABILITIES);
}
