import { YardError } from "@mcpyard/core";

export const PERMISSION_MODES = ["default", "allow", "deny"] as const;

/** `default` asks a person, `allow` needs nobody, and `deny` refuses every change. */
export type PermissionMode = (typeof PERMISSION_MODES)[number];

/** One change that an agent wants to make. */
export interface PermissionRequest {
  readonly action: "add" | "remove" | "enable" | "disable" | "reconnect";
  readonly server: string;
  /** The whole change, to show as it is. It is escaped for a terminal. */
  readonly message: string;
}

/** Puts a change to a person. Only `true` is a yes. */
export type Ask = (request: PermissionRequest, signal: AbortSignal) => boolean | Promise<boolean>;

export interface PermissionOptions {
  /** Default: `default`. */
  permissionMode?: PermissionMode;
  /** Without it, the default mode refuses every change. */
  ask?: Ask;
  /** How long the person may take. Default: 5 minutes. */
  askTimeoutMs?: number;
}

/**
 * Resolves to who allowed the change, or throws `PERMISSION_DENIED`. No answer is stored, so a yes covers
 * this one request and nothing else.
 */
export async function authorize(
  request: PermissionRequest,
  options: PermissionOptions & { signal?: AbortSignal },
): Promise<"person" | "mode"> {
  const { permissionMode = "default", ask, askTimeoutMs = 300_000 } = options;
  const denied = (reason: string, hint: string) =>
    new YardError("PERMISSION_DENIED", `Nothing was changed: ${reason}`, { hint });
  const byHand = "The user can make the change with the mcpyard command.";
  if (permissionMode === "allow") return "mode";
  if (permissionMode !== "default") throw denied(`the permission mode is "${permissionMode}"`, byHand);
  if (!ask) throw denied("it needs the user's permission, and nobody can be asked here", byHand);

  const asking = new AbortController();
  const giveUp = () => asking.abort();
  const timer = setTimeout(giveUp, askTimeoutMs);
  options.signal?.addEventListener("abort", giveUp);
  const answer = await new Promise<unknown>((resolve) => {
    asking.signal.addEventListener("abort", () => resolve(undefined));
    if (options.signal?.aborted) giveUp();
    else (async () => ask(Object.freeze(request), asking.signal))().then(resolve, () => resolve(undefined));
  });
  clearTimeout(timer);
  options.signal?.removeEventListener("abort", giveUp);
  if (answer === true) return "person";
  if (answer === undefined) throw denied("the user gave no answer", byHand);
  throw denied("the user said no", "Do not try again unless they ask for it.");
}
