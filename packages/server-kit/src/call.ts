import { YardError } from "@mcpyard/core";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type ElicitRequest,
  type ElicitResult,
  type Implementation,
  type Progress,
  type Server,
  type ServerContext,
  type StandardSchemaV1,
} from "@modelcontextprotocol/server";

/** `modern` is protocol 2026-07-28. `legacy` is every revision with an `initialize` handshake. */
export type Era = "legacy" | "modern";

/** A question for the user: a form to fill in, or a URL to visit. */
export type ElicitParams = ElicitRequest["params"];

/** Something that only the client can give, such as a sample from its model. */
export interface InputRequest {
  readonly method: string;
  readonly params?: Record<string, unknown> | undefined;
}

/** A schema that lets every field through. */
export const ANY_FIELDS: StandardSchemaV1<Record<string, unknown>> = {
  "~standard": {
    version: 1,
    vendor: "any",
    validate: (fields) => ({ value: fields as Record<string, unknown> }),
  },
};

/** Whether a client with these capabilities can put that kind of question to a person. */
export function canElicit({ elicitation: modes }: ClientCapabilities, mode: "form" | "url"): boolean {
  // An empty declaration predates the modes, and means forms.
  return modes !== undefined && (modes[mode] !== undefined || (mode === "form" && !modes.url));
}

/** How long a person may take to answer. */
export const ANSWER_TIMEOUT_MS = 600_000;

/** How one SDK instance reaches its clients. */
export interface Link {
  era: Era;
  /** `stdio` stands for any transport that is given to `connect`. */
  transport: "stdio" | "http";
  /** Whether its requests may come from different clients. */
  shared: boolean;
  /** Reads a header that handlers may see. */
  header?(request: Request, name: string): string | undefined;
}

/** One request, and who sent it. */
export interface Call {
  readonly era: Era;
  readonly transport: Link["transport"];
  /** Aborted when the client cancels or is gone. */
  readonly signal: AbortSignal;
  /** Empty for an older HTTP client that has no session. */
  readonly capabilities: ClientCapabilities;
  readonly client: Implementation | undefined;
  /** The same object for all calls of one connection or session. Other HTTP calls have none. */
  readonly connection: object | undefined;
  /** Sends progress. Absent when the client asked for none. */
  readonly progress: ((progress: Progress) => void) | undefined;
  /** The SDK's own context, which its extensions take. */
  readonly context: ServerContext;
  /** An inbound HTTP header. One that carries this server's token reads as absent. */
  header(name: string): string | undefined;
  /** Whether `elicit` can reach a person. */
  canElicit(mode?: "form" | "url"): boolean;
  /** Asks the person behind this call, in any era. Rejects with `CANNOT_ELICIT` unless `canElicit`. */
  elicit(question: ElicitParams): Promise<ElicitResult>;
  /** Puts requests of any kind to the client, in any era. The results come unchecked, under the same keys. */
  input(requests: Record<string, InputRequest>, signal?: AbortSignal): Promise<Record<string, unknown>>;
}

const NO_CAPABILITIES: ClientCapabilities = Object.freeze({});

/** A call that lives for one request. */
export class RequestCall implements Call {
  context: ServerContext;
  readonly #server: Server;
  readonly #link: Link;

  constructor(context: ServerContext, server: Server, link: Link) {
    this.context = context;
    this.#server = server;
    this.#link = link;
  }

  get era(): Era {
    return this.#link.era;
  }

  get transport(): Link["transport"] {
    return this.#link.transport;
  }

  get signal(): AbortSignal {
    return this.context.mcpReq.signal;
  }

  get capabilities(): ClientCapabilities {
    const declared =
      this.era === "modern"
        ? this.#envelope<ClientCapabilities>(CLIENT_CAPABILITIES_META_KEY)
        : this.#server.getClientCapabilities();
    return declared ?? NO_CAPABILITIES;
  }

  get client(): Implementation | undefined {
    return this.era === "modern" ? this.#envelope(CLIENT_INFO_META_KEY) : this.#server.getClientVersion();
  }

  get connection(): object | undefined {
    return this.#link.shared ? undefined : this.#server;
  }

  get progress(): Call["progress"] {
    if (this.context.mcpReq._meta?.progressToken === undefined) return undefined;
    return (progress) => {
      const { _meta, notify, signal } = this.context.mcpReq;
      const progressToken = _meta?.progressToken;
      if (progressToken === undefined || signal.aborted) return;
      // It fails only when the client is gone, which `signal` reports.
      notify({ method: "notifications/progress", params: { ...progress, progressToken } }).catch(() => {});
    };
  }

  header(name: string): string | undefined {
    const request = this.context.http?.req;
    return request && this.#link.header?.(request, name);
  }

  canElicit(mode: "form" | "url" = "form"): boolean {
    return canElicit(this.capabilities, mode);
  }

  async elicit(question: ElicitParams): Promise<ElicitResult> {
    if (this.canElicit(question.mode)) return this.ask(question);
    throw new YardError("CANNOT_ELICIT", "The client cannot ask its user for input");
  }

  async input(
    requests: Record<string, InputRequest>,
    signal?: AbortSignal,
  ): Promise<Record<string, unknown>> {
    const options = {
      signal: AbortSignal.any([this.signal, signal ?? []].flat()),
      timeout: ANSWER_TIMEOUT_MS,
    };
    const ask = async ([key, request]: [string, InputRequest]) => [
      key,
      await this.context.mcpReq.send(withVisitId(request), ANY_FIELDS, options),
    ];
    return Object.fromEntries(await Promise.all(Object.entries(requests).map(ask)));
  }

  protected ask(params: ElicitParams): Promise<ElicitResult> {
    const options = { signal: this.signal, timeout: ANSWER_TIMEOUT_MS };
    return this.context.mcpReq.send(withVisitId({ method: "elicitation/create", params }), options);
  }

  #envelope<T>(key: string): T | undefined {
    return (this.context.mcpReq.envelope as Record<string, T> | undefined)?.[key];
  }
}

/** Older revisions want an id on a request to visit a URL. */
function withVisitId<Request extends InputRequest>(request: Request): Request {
  if (request.method !== "elicitation/create" || request.params?.mode !== "url") return request;
  return {
    ...request,
    params: { ...request.params, elicitationId: request.params.elicitationId ?? crypto.randomUUID() },
  };
}
