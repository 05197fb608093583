import { errorCode, joinLines, YardError } from "@mcpyard/core";
import { quoted } from "../errors.js";
import type { CallOptions } from "../options.js";

/** Past this many named callers, the one that has been silent longest is forgotten. */
const MAX_NAMES = 10_000;

type Who = CallOptions["caller"];

/** Tells each caller, once, that a server has lost what it held of that caller's earlier calls. */
export class LostState {
  readonly #server: string;
  #losses = 0;
  #cause: YardError | undefined;
  /** How many losses there had been at each caller's last call. */
  #byName = new Map<string, number>();
  #byConnection = new WeakMap<object, number>();

  constructor(server: string) {
    this.#server = server;
  }

  onLost(cause: YardError): void {
    this.#losses++;
    this.#cause = cause;
  }

  /** A restart that somebody asked for is no news. */
  clear(): void {
    this.#byName = new Map();
    this.#byConnection = new WeakMap();
  }

  /** Before a call is sent. Throws `SERVER_RESTARTED` if its caller has yet to learn of a loss. */
  beforeSending(caller: Who): void {
    const [table, key] = this.#placeOf(caller);
    const seen = table.get(key);
    if (seen === this.#losses) return;
    if (seen === undefined) {
      table.set(key, this.#losses);
      if (this.#byName.size > MAX_NAMES) this.#byName.delete(this.#byName.keys().next().value as string);
      return;
    }
    table.delete(key);
    const message = `${quoted(this.#server)} was restarted, so this call was not sent`;
    throw new YardError("SERVER_RESTARTED", message, {
      hint: `${this.#cause?.message}, and what it held of earlier calls is lost. Call again.`,
    });
  }

  /** The error for a call that has failed. If the loss failed it, that is how its caller learns. */
  afterFailure(caller: Who, error: unknown): unknown {
    const isLoss = error === this.#cause;
    if (!isLoss && errorCode(error) !== "SERVER_DOWN") return error;
    const [table, key] = this.#placeOf(caller);
    table.delete(key);
    if (!isLoss) return error;
    const { code, message, advice, remedy } = error as YardError;
    const lost = "The call may have run, and what the server held is lost. The next call starts it again.";
    return new YardError(code, message, { hint: joinLines(advice, lost), remedy });
  }

  #placeOf(caller: Who): [Pick<Map<unknown, number>, "get" | "set" | "delete">, unknown] {
    if (typeof caller !== "object") return [this.#byName, `host:${caller ?? ""}`];
    const { via, name, client, isSessionless } = caller;
    if (via === "gateway" && !isSessionless) return [this.#byConnection as never, caller];
    return [this.#byName, `${via}:${name ?? client?.name.slice(0, 200) ?? ""}`];
  }
}
