import type { AuthInfo } from "@modelcontextprotocol/server";

/** Who has sent a request. */
export interface Identity {
  /** The name that rules and the log know the caller by. */
  readonly name: string;
  /** What vouches for the name. Callers of two kinds are never the same one. Default: `host`. */
  readonly kind?: "token" | "oauth" | "host" | undefined;
  /** When the credential expires, in milliseconds since 1970. Streams that wait for changes end then. */
  readonly expiresAt?: number | undefined;
  /** Aborted when the credential is withdrawn, which ends its sessions, streams and running calls. */
  readonly revoked?: AbortSignal | undefined;
  /** For the `authInfo` that a plain SDK server's handlers get. */
  readonly scopes?: readonly string[] | undefined;
}

type Verdict = Identity | string | Response | undefined;

/**
 * Says who has sent a request, by an `Identity` or just a name. `undefined` answers 401, and a `Response` is
 * sent as it is. It runs after the Host and Origin guards, and must not read the body.
 */
export type Authenticate = (request: Request) => Verdict | Promise<Verdict>;

/** An identity that has been let in. */
export interface Admitted extends Identity {
  /** Equal for two requests only if one caller has sent both. */
  readonly key: string;
  /** How the SDK carries it to handlers. It holds no token, so that no handler can pass that on. */
  readonly authInfo: AuthInfo;
}

const byIdentity = new WeakMap<Identity, Admitted>();
/** Kept on the request, since a weak map that gains a key for every call makes each collection slower. */
const SENDER = Symbol("sender");

type Marked = Request & { [SENDER]?: Admitted };

/** Notes who has sent the request. False for anything that names nobody, which a slip in a host must not let in. */
export function admit(request: Marked, given: Identity | string | undefined): boolean {
  const identity = typeof given === "string" ? { name: given } : given;
  if (typeof identity?.name !== "string" || identity.name === "" || identity.revoked?.aborted) return false;
  if (identity.expiresAt !== undefined && !(identity.expiresAt > Date.now())) return false;
  request[SENDER] = byIdentity.get(identity) ?? describe(identity);
  return true;
}

function describe(identity: Identity): Admitted {
  const { name, kind = "host", expiresAt, revoked, scopes = [] } = identity;
  const key = `${kind}:${name}`;
  const authInfo = {
    token: "",
    clientId: key,
    scopes: [...scopes],
    expiresAt: expiresAt && Math.floor(expiresAt / 1_000),
    extra: { caller: { name, kind }, ...(revoked && { revoked }) },
  };
  const admitted = { name, kind, expiresAt, revoked, key, authInfo };
  // One that can change might be a host's single object, filled in anew for each request.
  if (Object.isFrozen(identity)) byIdentity.set(identity, admitted);
  return admitted;
}

export function senderOf(request: Marked): Admitted | undefined {
  return request[SENDER];
}

const MAX_TIMER_MS = 2 ** 31 - 1;
const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Calls `end` if the sender's credential is withdrawn, until the returned function is called. */
export function whenRevoked(sender: Admitted | undefined, end: () => void): () => void {
  const signal = sender?.revoked;
  if (!signal) return () => {};
  // One listener for all, since a signal warns of a leak past ten.
  const all = listeners.get(signal) ?? new Set();
  const endAll = () => {
    for (const each of [...all]) all.delete(each) && each();
  };
  if (!listeners.has(signal)) signal.addEventListener("abort", endAll);
  listeners.set(signal, all.add(end));
  if (signal.aborted) queueMicrotask(endAll);
  return () => all.delete(end);
}

/** The same, and also when it expires. */
export function whenInvalid(sender: Admitted | undefined, end: () => void): () => void {
  const release = whenRevoked(sender, end);
  if (sender?.expiresAt === undefined) return release;
  const timer = setTimeout(end, Math.min(sender.expiresAt - Date.now(), MAX_TIMER_MS)).unref();
  return () => {
    release();
    clearTimeout(timer);
  };
}
