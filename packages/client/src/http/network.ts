import type { Dispatcher } from "undici";
import type { Fetch } from "../options.js";
import { ACCEPTED_ENCODINGS, decoded } from "./encodings.js";
import type { Body, Controller, Incoming, Send } from "./exchange.js";

/** Past this much of a body that nobody is reading yet, its connection waits. */
const MAX_UNREAD_BYTES = 64 * 1024;

/** As Node's `fetch` says, since some firewalls refuse a request that names no client. */
const USUAL_HEADERS = { "user-agent": "node", "accept-encoding": ACCEPTED_ENCODINGS };

/** Sends by the dispatcher that `dispatcherFor` gives for a URL. */
export function sendByDispatcher(dispatcherFor: (url: URL) => Promise<Dispatcher>, server: string): Send {
  let route: { url: URL; origin: string; path: string; dispatcher: Dispatcher } | undefined;
  return async ({ url, method, headers, body, controller }) => {
    if (route?.url !== url)
      route = {
        url,
        origin: url.origin,
        path: url.pathname + url.search,
        dispatcher: await dispatcherFor(url),
      };
    const { origin, path, dispatcher } = route;
    const receiver = new Receiver(controller);
    // The pool for a proxy ignores its agent's timeouts, and would give up after five quiet minutes.
    if (!controller.isAborted)
      dispatcher.dispatch(
        {
          origin,
          path,
          method,
          headers: { ...USUAL_HEADERS, ...headers },
          body,
          headersTimeout: 0,
          bodyTimeout: 0,
        },
        receiver,
      );
    return decoded(await receiver.incoming, server);
  };
}

/** Sends by a host's own `fetch`. */
export function sendByFetch(fetch: Fetch): Send {
  return async ({ url, method, headers: sent, body: text, controller: { signal } }) => {
    const init = { method, headers: new Headers(sent), body: text, signal, redirect: "manual" } as const;
    const { status, headers, body } = await fetch(url, init);
    async function read(onChunk: (chunk: Buffer) => void): Promise<void> {
      for await (const chunk of body ?? [])
        onChunk(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    }
    return { status, headers, body: { read, cancel: async () => body?.cancel().catch(() => {}) } };
  };
}

class ReceivedHeaders {
  readonly #all: Record<string, string | string[] | undefined>;

  constructor(all: Record<string, string | string[] | undefined>) {
    this.#all = all;
  }

  get(name: string): string | null {
    const value = this.#all[name];
    return Array.isArray(value) ? value.join(", ") : (value ?? null);
  }

  getSetCookie(): string[] {
    return [this.#all["set-cookie"] ?? []].flat();
  }
}

/** Turns what undici reports of one request into an `Incoming`. */
class Receiver implements Dispatcher.DispatchHandler, Body {
  readonly incoming: Promise<Incoming>;
  readonly #controller: Controller;
  #begin!: (incoming: Incoming) => void;
  #fail!: (error: unknown) => void;
  #finish: (() => void) | undefined;
  #onChunk: ((chunk: Buffer) => void) | undefined;
  #connection: Dispatcher.DispatchController | undefined;
  #unread: Buffer[] = [];
  #unreadBytes = 0;
  #hasEnded = false;
  #failure: Error | undefined;

  constructor(controller: Controller) {
    this.incoming = new Promise((resolve, reject) => {
      this.#begin = resolve;
      this.#fail = reject;
    });
    this.#controller = controller;
    controller.onAbort = () => this.cancel();
    if (controller.isAborted) void this.cancel();
  }

  read(onChunk: (chunk: Buffer) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#finish = resolve;
      this.#fail = reject;
      this.#onChunk = onChunk;
      try {
        for (const chunk of this.#unread.splice(0)) onChunk(chunk);
      } catch (error) {
        this.#stop(error as Error);
        throw error;
      }
      if (this.#failure) reject(this.#failure);
      else if (this.#hasEnded) resolve();
      else this.#connection?.resume();
    });
  }

  async cancel(): Promise<void> {
    if (!this.#hasEnded) this.#stop(new DOMException("The request was aborted", "AbortError"));
  }

  onRequestStart(connection: Dispatcher.DispatchController): void {
    this.#connection = connection;
    this.#controller.hasLeft = true;
    // It was given up while it waited for a socket.
    if (this.#failure) connection.abort(this.#failure);
  }

  onResponseStart(_: unknown, status: number, headers: Record<string, string | string[] | undefined>): void {
    if (status >= 200) this.#begin({ status, headers: new ReceivedHeaders(headers), body: this });
  }

  onResponseData(connection: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.#onChunk) {
      try {
        this.#onChunk(chunk);
      } catch (error) {
        this.#stop(error as Error);
      }
      return;
    }
    this.#unread.push(chunk);
    this.#unreadBytes += chunk.length;
    if (this.#unreadBytes > MAX_UNREAD_BYTES) connection.pause();
  }

  onResponseEnd(): void {
    this.#hasEnded = true;
    this.#finish?.();
  }

  onResponseError(_: unknown, error: Error): void {
    this.#failure ??= error;
    this.#fail(this.#failure);
  }

  #stop(reason: Error): void {
    if (this.#failure) return;
    this.onResponseError(undefined, reason);
    if (!this.#hasEnded) this.#connection?.abort(reason);
  }
}
