/** Something that needs a person's yes. */
export interface PermissionRequest {
  /** `call` is a tool call. The others are an agent's changes to the config. */
  readonly action: "call" | "add" | "remove" | "enable" | "disable" | "reconnect";
  readonly server: string;
  /** All that the person needs to judge it, to show as it is. It is escaped for a terminal. */
  readonly message: string;
}

/** Puts a request to a person. Only `true` is a yes. */
export type Ask = (request: PermissionRequest, signal: AbortSignal) => boolean | Promise<boolean>;

/** How to put a question to a person. */
export interface AskOptions {
  /** Without it, nobody can be asked. */
  ask?: Ask | undefined;
  /** How long the person may take. Default: 5 minutes. */
  askTimeoutMs?: number | undefined;
}

/** What came of a question. Only `yes` allows anything. */
export type Consent = "yes" | "no" | "no-answer" | "nobody";

/** Never rejects. No answer is stored, so a yes covers this one request and nothing else. */
export async function askPerson(
  request: PermissionRequest,
  { ask, askTimeoutMs = 300_000, signal }: AskOptions & { signal?: AbortSignal | undefined },
): Promise<Consent> {
  if (!ask) return "nobody";
  const asking = new AbortController();
  const giveUp = () => asking.abort();
  const timer = setTimeout(giveUp, askTimeoutMs);
  signal?.addEventListener("abort", giveUp);
  const answer = await new Promise<unknown>((resolve) => {
    asking.signal.addEventListener("abort", () => resolve(undefined));
    if (signal?.aborted) giveUp();
    else (async () => ask(Object.freeze(request), asking.signal))().then(resolve, () => resolve(undefined));
  });
  clearTimeout(timer);
  signal?.removeEventListener("abort", giveUp);
  return answer === true ? "yes" : answer === undefined ? "no-answer" : "no";
}
