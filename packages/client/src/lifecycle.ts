import type { ResolvedServer } from "@mcpyard/config";
import { errorCode, errorMessage, joinLines, untilAborted, YardError } from "@mcpyard/core";
import type { ApprovedServer } from "@mcpyard/trust";
import { cancelledError, quoted } from "./errors.js";
import type { Settings } from "./options.js";
import { Run } from "./run.js";
import type { ChangeHooks } from "./session/changes.js";
import type { ConnectionDetails, Session } from "./session/session.js";
import type { ProcessOutput } from "./stdio/output.js";

export type ConnectionState = "idle" | "connecting" | "connected" | "needs-auth" | "failed" | "disconnected";

export interface LifecycleHooks extends ChangeHooks {
  /** Awaited before each start. */
  beforeStart(): unknown;
  prepare(resolved: ResolvedServer): Promise<{ skipProbe: boolean }>;
  onOpened(session: Session): void;
  onEnded(): void;
  onState(): void;
  onProbeFatal(): void;
  /** Whether someone waits for its notifications, which counts as use. */
  isWatched(): boolean;
}

/** Decides when a server starts and stops, and so what state it is in. */
export class Lifecycle {
  state: ConnectionState = "idle";
  error: YardError | undefined;
  details: ConnectionDetails | undefined;
  readonly #server: ApprovedServer;
  readonly #settings: Settings;
  readonly #hooks: LifecycleHooks;
  /** Runs whose processes may still be there, with when they will not be. */
  readonly #ending = new Map<Run, Promise<void>>();
  #run: Run | undefined;
  #lastRun: Run | undefined;
  #closedFor: YardError | undefined;
  #users = 0;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(server: ApprovedServer, settings: Settings, hooks: LifecycleHooks) {
    this.#server = server;
    this.#settings = settings;
    this.#hooks = hooks;
  }

  get session(): Session | undefined {
    return this.#run?.session;
  }

  get output(): ProcessOutput | undefined {
    return this.#lastRun?.output;
  }

  /** Does `work` on the session, and starts an idle server for it. */
  async use<T>(work: (session: Session) => Promise<T>, signal?: AbortSignal): Promise<T> {
    this.#users++;
    clearTimeout(this.#idleTimer);
    try {
      for (let renewed = false; ; renewed = true) {
        const run = this.#run ?? this.#startOnUse();
        const session = run.session ?? (await untilAborted(run.opened, signal, cancelledError));
        try {
          const result = await run.use(work(session));
          if (this.state === "needs-auth" && run === this.#run) this.#set("connected");
          return result;
        } catch (error) {
          if (errorCode(error) === "AUTH_REQUIRED" && run === this.#run)
            this.#set("needs-auth", error as YardError);
          // The server refused the request without running it, so this is no replay.
          if (errorCode(error) !== "SESSION_EXPIRED" || renewed) throw error;
          this.#renew(run);
        }
      }
    } finally {
      const { idleTimeoutMs } = this.#settings;
      if (--this.#users === 0 && idleTimeoutMs !== undefined)
        this.#idleTimer = setTimeout(() => this.stopIfUnused(), idleTimeoutMs).unref();
    }
  }

  /** Back to `idle`, unless the server is in use or is not running. */
  stopIfUnused(): void {
    if (this.#users > 0 || this.state !== "connected") return;
    if (this.#hooks.isWatched()) this.#idleTimer?.refresh();
    else void this.stop("idle", "was stopped while idle");
  }

  /** Resolves when the server's processes are gone. `how` ends the message that running calls get. */
  async stop(state: "idle" | "disconnected", how: string): Promise<void> {
    this.#leave(state, new YardError("SERVER_STOPPED", `${quoted(this.#server.name)} ${how}`), undefined);
    await Promise.all(this.#ending.values());
  }

  /** Stops for good. */
  close(how: string): Promise<void> {
    this.#closedFor ??= new YardError("SERVER_STOPPED", `${quoted(this.#server.name)} ${how}`);
    return this.stop("disconnected", how);
  }

  #startOnUse(): Run {
    if (this.#closedFor) throw this.#closedFor;
    const isDown =
      this.state === "disconnected" || (this.state === "failed" && !this.#settings.autoReconnect);
    if (!isDown) return this.#start(Promise.all(this.#ending.values()));
    const why = this.error ? `is down: ${this.error.message}` : "is disconnected";
    throw new YardError("SERVER_DOWN", `${quoted(this.#server.name)} ${why}`, {
      cause: this.error,
      hint: joinLines(this.error?.hintFor(this.#settings.host.app), "It stays down until it is reconnected."),
      remedy: { action: "reconnect", server: this.#server.name },
    });
  }

  #start(previous: Promise<unknown>): Run {
    const hooks = this.#hooks;
    const ifCurrent =
      <Args extends unknown[]>(handle: (...args: Args) => void) =>
      (...args: Args) => {
        if (this.#run === run && run.session) handle(...args);
      };
    const run: Run = new Run({
      server: this.#server,
      settings: this.#settings,
      // The last process may hold a port or a lock that the next one needs.
      after: previous.then(hooks.beforeStart),
      prepare: hooks.prepare,
      hooks: {
        onListChanged: ifCurrent(hooks.onListChanged),
        onResourceUpdated: ifCurrent(hooks.onResourceUpdated),
        onLog: hooks.onLog,
        onProbeFatal: hooks.onProbeFatal,
        onLost: ifCurrent((error) => this.#leave("failed", error, error)),
        onExpired: ifCurrent(() => this.#renew(run)),
      },
    });
    this.#run = this.#lastRun = run;
    run.opened.then(
      ifCurrent((session) => {
        this.details = session.describe(run.startedAt);
        hooks.onOpened(session);
        this.#set("connected");
      }),
      (thrown) => {
        if (this.#run !== run) return;
        const error =
          thrown instanceof YardError ? thrown : new YardError("SERVER_START_FAILED", errorMessage(thrown));
        this.#leave(error.code === "AUTH_REQUIRED" ? "needs-auth" : "failed", error, error);
      },
    );
    this.#set("connecting");
    return run;
  }

  /** A new handshake. The old session's requests are left to get their own answers. */
  #renew(run: Run): void {
    if (this.#run !== run) return;
    this.#hooks.onEnded();
    const reason = new YardError(
      "SESSION_EXPIRED",
      `The session of ${quoted(this.#server.name)} has expired`,
    );
    this.#track(run, run.retire(reason));
    this.#start(Promise.resolve());
  }

  #leave(state: ConnectionState, reason: YardError, error: YardError | undefined): void {
    const runs = [...this.#ending.keys(), ...(this.#run ? [this.#run] : [])];
    this.#run = undefined;
    clearTimeout(this.#idleTimer);
    this.#hooks.onEnded();
    for (const run of runs) this.#track(run, run.end(reason));
    this.#set(this.#closedFor ? "disconnected" : state, error);
  }

  #track(run: Run, ending: Promise<void>): void {
    this.#ending.set(
      run,
      ending.finally(() => this.#ending.delete(run)),
    );
  }

  #set(state: ConnectionState, error?: YardError): void {
    if (state === this.state && error === this.error) return;
    this.state = state;
    this.error = error;
    this.#hooks.onState();
  }
}
