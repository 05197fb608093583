import { type App, errorCode, YardError } from "@mcpyard/core";
import {
  Client,
  type ClientCapabilities,
  type jsonSchemaValidator,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from "@modelcontextprotocol/client";
import { causesOf } from "../errors.js";
import { MAX_DELAY_MS } from "../options.js";
import type { Wire } from "./wire.js";

/** How long a server may stay silent when asked for its revisions, before it is taken for an older one. */
const PROBE_MS = { stdio: 3_000, http: 15_000, sse: 0 };

/** A result passes as it came, so its output schema is for the last client to check. */
const NO_VALIDATOR: jsonSchemaValidator = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
};

type Opening = "probe" | "initialize" | "modern";

export interface HandshakeOptions {
  app: App;
  capabilities: ClientCapabilities;
  skipProbe: boolean;
  signal: AbortSignal;
  /** Adds the handlers to a client that is about to connect. */
  prepare(client: Client): void;
}

/** Connects in the newest revision that the server speaks. */
export async function handshake(wire: Wire, options: HandshakeOptions): Promise<Client> {
  const tried = new Set<Opening>();
  let opening: Opening = options.skipProbe || wire.kind === "sse" ? "initialize" : "probe";
  let firstError: unknown;
  for (;;) {
    const client = createClient(opening, wire, options);
    options.prepare(client);
    try {
      await client.connect(wire.transport(), { timeout: MAX_DELAY_MS });
      return client;
    } catch (error) {
      options.signal.throwIfAborted();
      // A server that refused `initialize` and knows nothing newer had its own reason.
      if (opening === "modern") throw firstError;
      // One that speaks only the newest revision refuses `initialize`, so its denial of the probe was meant.
      const isUnknown =
        error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400);
      if (isUnknown && isDenial(firstError)) throw firstError;
      firstError = error;
      tried.add(opening);
      if (wire.fallBack?.(error)) opening = "initialize";
      else if (opening === "probe" && isDenial(error)) opening = "initialize";
      else if (wire.failure() || causesOf(error).some((cause) => cause instanceof YardError)) throw error;
      else if (!tried.has("initialize") && isProbeFailure(error)) opening = "initialize";
      // It may speak only the newest revision, and have been too slow for the probe.
      else if (error instanceof ProtocolError) opening = "modern";
      else throw error;
    }
  }
}

function createClient(
  opening: Opening,
  wire: Wire,
  { app: { name, version }, capabilities }: HandshakeOptions,
): Client {
  const versionNegotiation = {
    probe: { mode: "auto", probe: { timeoutMs: PROBE_MS[wire.kind] } },
    initialize: { mode: "legacy" },
    modern: { mode: { pin: "2026-07-28" }, probe: { timeoutMs: PROBE_MS[wire.kind] } },
  } as const;
  return new Client(
    { name, version },
    {
      capabilities,
      versionNegotiation: versionNegotiation[opening],
      logger: {},
      jsonSchemaValidator: NO_VALIDATOR,
    },
  );
}

/** Older HTTP servers meet the unknown request with a 500, a page or silence. */
function isProbeFailure(error: unknown): boolean {
  if (!(error instanceof SdkError) || (error instanceof SdkHttpError && error.status < 500)) return false;
  return error.code === SdkErrorCode.EraNegotiationFailed || error.code === SdkErrorCode.RequestTimeout;
}

/** An API gateway may refuse a method that it does not know as it would refuse a stranger. */
function isDenial(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status === 401 || error.status === 403;
  return causesOf(error).some((cause) => errorCode(cause) === "AUTH_REQUIRED");
}
