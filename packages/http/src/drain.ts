// Leaving a balancer without failing a call. A balancer repeats a POST only if its connection was refused, so
// nothing is turned away that has been sent: the port closes first, and each open connection after its answer.
import type { Server } from "node:http";
import { Server as NetServer } from "node:net";
import { setTimeout as sleep, setImmediate as turn } from "node:timers/promises";
import type { Backend } from "./backend.js";

const POLL_MS = 10;
const MAX_NOTICE_MS = 5_000;
/** Connections may never stop coming, and the calls that run need the rest of the time. */
const MAX_ACCEPTING_MS = 500;
/** Closing an idle connection just as a balancer writes to it fails that call. After this long, it has none to send. */
const QUIET_MS = 250;

/** How a listener stops. */
export interface DrainOptions {
  /** The most that it takes in all. Calls that still run then are cut off. */
  timeoutMs: number;
  /** How long `/readyz` answers 503 before the port closes, even with no call running. Default: 0. */
  noticeMs?: number | undefined;
}

/** What a listener is doing. */
export class Traffic {
  state: "serving" | "leaving" | "closed" = "serving";
  /** Requests that have come and have no answer yet. */
  unanswered = 0;
  lastAnswerAt = Number.NEGATIVE_INFINITY;

  /** Resolves when nothing is left to answer, or time is up. */
  async drain(http: Server, backend: Backend, { timeoutMs, noticeMs = 0 }: DrainOptions): Promise<void> {
    const began = performance.now();
    const since = (time: number) => performance.now() - time;
    const isBusy = () => this.unanswered > 0 || backend.runningCalls > 0;
    let accepted = 0;
    http.on("connection", () => accepted++);
    async function waitWhile(holds: () => boolean, untilMs: number): Promise<void> {
      for (;;) {
        const before = accepted;
        // A timer runs before the sockets are read, and on a busy machine much may have come meanwhile. Node
        // also accepts only one connection in each turn, and closing the port resets any that still wait.
        await turn();
        const mayBeMore = accepted !== before;
        const limitMs = mayBeMore ? Math.min(untilMs + MAX_ACCEPTING_MS, timeoutMs) : untilMs;
        if (since(began) >= limitMs || !(mayBeMore || holds())) return;
        if (!mayBeMore) await sleep(POLL_MS);
      }
    }

    if (this.state === "serving") this.state = "leaving";
    await waitWhile(
      () => this.state === "leaving" && (isBusy() || since(began) < noticeMs),
      Math.min(timeoutMs / 2, Math.max(noticeMs, MAX_NOTICE_MS)),
    );
    // The HTTP server's own `close` would also end idle connections.
    let hasConnections = true;
    NetServer.prototype.close.call(http, () => {
      hasConnections = false;
    });
    this.state = "closed";
    backend.endStreams();
    const quietMs = Math.max(QUIET_MS, noticeMs);
    await waitWhile(() => isBusy() || (hasConnections && since(this.lastAnswerAt) < quietMs), timeoutMs);
  }
}
