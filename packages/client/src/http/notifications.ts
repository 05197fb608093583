import { setTimeout as sleep } from "node:timers/promises";
import { Backoff, despiteStalls, mayPass } from "../retry.js";
import type { StreamPosition } from "./events.js";
import type { Body, Incoming } from "./exchange.js";

/** With these a server says "not now". With any other status below 500 it says that it has no stream. */
const NOT_NOW = [408, 409, 425, 429];

export interface NotificationStream {
  /** Aborted when the transport closes. */
  signal: AbortSignal;
  open(position: StreamPosition, signal: AbortSignal): Promise<Incoming>;
  read(body: Body, position: StreamPosition): Promise<void>;
  /** Notifications may have been missed. */
  onGap(): void;
  /** The server will give no stream. */
  onRefused(status: number, hasHadStream: boolean): void;
}

/** Holds the stream of a session's notifications open, for as long as the server offers one. */
export async function keepStreamOpen({ signal, open, read, onGap, onRefused }: NotificationStream) {
  const [backoff, position] = [new Backoff(), {} as StreamPosition];
  let tries = 0;
  let hasHadStream = false;
  async function attempt(lost: AbortSignal): Promise<Incoming> {
    tries++;
    const response = await open(position, AbortSignal.any([lost, signal]));
    if (response.status < 500 && !NOT_NOW.includes(response.status)) return response;
    await response.body.cancel();
    throw new Error(`HTTP ${response.status}`);
  }
  for (; !signal.aborted; await backoff.pause(signal)) {
    const response = await despiteStalls(attempt).catch((error) => {
      if (!mayPass(error)) throw error;
    });
    if (!response) continue;
    if (response.status >= 300) {
      await response.body.cancel();
      return onRefused(response.status, hasHadStream);
    }
    backoff.succeeded();
    hasHadStream = true;
    if (tries > 1) onGap();
    await read(response.body, position).catch(() => {});
    if (position.retryMs) await sleep(position.retryMs, undefined, { signal, ref: false });
  }
}
