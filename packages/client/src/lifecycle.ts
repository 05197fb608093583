import type { ResolvedServer } from "@mcpyard/config";
import { errorCode, errorMessage, joinLines, untilAborted, YardError } from "@mcpyard/core";
import type { ApprovedServer } from "@mcpyard/trust";
import { cancelledError, quoted } from "./errors.js";
import type { Settings } from "./options.js";
import { Backoff, mayPass } from "./retry.js";
import { Run, type RunPlan } from "./run.js";
import type { ChangeHooks } from "./session/changes.js";
import type { ConnectionDetails, Session } from "./session/session.js";
import type { ProcessOutput } from "./stdio/output.js";

/** Where a connection stands. An `idle` one starts at its next use. */
export type ConnectionState = "idle" | "connecting" | "connected" | "needs-auth" | "failed" | "disconnected";

/** A server that crashes this often within this time stays down. */
const CRASHES = { most: 5, withinMs: 60_000 };

export interface LifecycleHooks extends ChangeHooks {
  /** Awaited before each start. */
  beforeStart(): unknown;
  resolve(): Promise<ResolvedServer>;
  prepare: RunPlan["prepare"];
  launch: RunPlan["launch"];
  onOpened(session: Session): void;
  onEnded(): void;
  /** It has crashed, or its stream has ended, and what it held is gone. */
  onStateLost(cause: YardError): void;
  /** Whether it has yet to give something that nobody will call it for, such as its first listing. */
  isAwaited(): boolean;
  onState(): void;
  onProbeFatal(): void;
  /** Whether someone waits for its notifications, which counts as use. */
  isWatched(): boolean;
}

/** Decides when a server starts and stops, and so what state it is in. */
export class Lifecycle {
  state: ConnectionState = "idle";
  error: YardError | undefined;
  /** Why it could not start, for as long as that is being tried again in the background. */
  retryingAfter: YardError | undefined;
  details: ConnectionDetails | undefined;
  readonly #server: ApprovedServer;
  readonly #settings: Settings;
  readonly #hooks: LifecycleHooks;
  /** Runs whose processes may still be there, with when they will not be. */
  readonly #ending = new Map<Run, Promise<void>>();
  readonly #retry = new Backoff();
  #crashedAt: number[] = [];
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

  /** Does `work` on the session, and starts the server for it if need be. */
  use<T>(work: (session: Session) => Promise<T>, signal?: AbortSignal): Promise<T> {
    this.#users++;
    clearTimeout(this.#idleTimer);
    const working = this.tend(work, signal);
    working.then(this.#release, this.#release);
    return working;
  }

  /** Like `use`, for upkeep that does not keep a server from being idle. */
  async tend<T>(work: (session: Session) => Promise<T>, signal?: AbortSignal): Promise<T> {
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
  }

  /** Back to `idle`, unless the server is in use or is not running. */
  stopIfUnused(): void {
    if (this.#users > 0 || this.state !== "connected") return;
    if (this.#hooks.isWatched()) this.#idleTimer?.refresh();
    else void this.stop("idle", "was stopped while idle");
  }

  /** Resolves when the server's processes are gone. `how` ends the message that running calls get. */
  async stop(state: "idle" | "disconnected", how: string): Promise<void> {
    this.#crashedAt = [];
    const reason = this.#closedFor ?? this.#stopped(how);
    this.#leave(state, reason, undefined);
    await Promise.all(this.#ending.values());
  }

  /** Stops for good. */
  close(how: string): Promise<void> {
    this.#closedFor ??= this.#stopped(how);
    return this.stop("disconnected", how);
  }

  readonly #release = (): void => {
    const { idleTimeoutMs } = this.#settings;
    if (--this.#users === 0 && idleTimeoutMs !== undefined)
      this.#idleTimer = setTimeout(() => this.stopIfUnused(), idleTimeoutMs).unref();
  };

  #startOnUse(): Run {
    if (this.#closedFor) throw this.#closedFor;
    if (this.state === "disconnected") throw this.#down("is disconnected");
    if (this.#crashedAt.length >= CRASHES.most) throw this.error;
    return this.#start(Promise.all(this.#ending.values()));
  }

  #stopped(how: string): YardError {
    return new YardError("SERVER_STOPPED", `${quoted(this.#server.name)} ${how}`);
  }

  #down(why: string, cause?: YardError): YardError {
    return new YardError("SERVER_DOWN", `${quoted(this.#server.name)} ${why}`, {
      cause,
      hint: joinLines(cause?.advice, "It stays down until it is reconnected."),
      remedy: { action: "reconnect", server: this.#server.name },
    });
  }

  #onLost(error: YardError): void {
    const now = Date.now();
    // A stream that ends is more often the network's doing than the server's.
    if (error.code === "SERVER_EXITED")
      this.#crashedAt = [...this.#crashedAt.filter((time) => now - time < CRASHES.withinMs), now];
    this.#hooks.onStateLost(error);
    if (this.#crashedAt.length < CRASHES.most) this.#leave("failed", error, error, this.#hooks.isAwaited());
    else
      this.#leave(
        "failed",
        error,
        this.#down(`has crashed ${CRASHES.most} times in a minute: ${error.message}`, error),
      );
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
      resolve: hooks.resolve,
      prepare: hooks.prepare,
      launch: hooks.launch,
      hooks: {
        onListChanged: ifCurrent(hooks.onListChanged),
        onResourceUpdated: ifCurrent(hooks.onResourceUpdated),
        onLog: hooks.onLog,
        onNotification: ifCurrent(hooks.onNotification),
        onProbeFatal: hooks.onProbeFatal,
        onLost: ifCurrent((error) => this.#onLost(error)),
        onExpired: ifCurrent(() => this.#renew(run)),
      },
    });
    this.#run = this.#lastRun = run;
    this.#retry.cancel();
    run.opened.then(
      ifCurrent((session) => {
        this.details = session.describe(run.startedAt);
        this.#retry.succeeded();
        this.retryingAfter = undefined;
        hooks.onOpened(session);
        this.#set("connected");
      }),
      (thrown) => {
        if (this.#run !== run) return;
        const error =
          thrown instanceof YardError ? thrown : new YardError("SERVER_START_FAILED", errorMessage(thrown));
        this.#leave(error.code === "AUTH_REQUIRED" ? "needs-auth" : "failed", error, error, mayPass(error));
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

  #leave(state: ConnectionState, reason: YardError, error: YardError | undefined, retries = false): void {
    const runs = [...this.#ending.keys(), ...(this.#run ? [this.#run] : [])];
    this.#run = undefined;
    clearTimeout(this.#idleTimer);
    this.#hooks.onEnded();
    for (const run of runs) this.#track(run, run.end(reason));
    this.#retry.cancel();
    this.retryingAfter = retries && this.#settings.keepTrying ? error : undefined;
    // A failure shows in its state, and is tried again in turn.
    if (this.retryingAfter) this.#retry.later(() => this.use(async () => {}).catch(() => {}));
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
