import { setMaxListeners } from "node:events";
import type { ResolvedServer } from "@mcpyard/config";
import type { YardError } from "@mcpyard/core";
import type { ApprovedServer } from "@mcpyard/trust";
import type { Settings } from "./options.js";
import type { Launch } from "./oversight/confinement.js";
import type { Session, SessionHooks } from "./session/session.js";
import type { Sharing } from "./sharing/sharing.js";
import { ProcessOutput } from "./stdio/output.js";

export interface RunPlan {
  server: ApprovedServer;
  settings: Settings;
  /** Settles when the start may go ahead. */
  after: Promise<unknown>;
  resolve(): Promise<ResolvedServer>;
  /** Sees the resolved entry, and says whether to open with `initialize` straight away, and whether it is shared. */
  prepare(resolved: ResolvedServer): Promise<{ skipProbe: boolean; sharing: Sharing | undefined }>;
  /** How to start its process, where that is not simply by its command. */
  launch(resolved: ResolvedServer, signal: AbortSignal): Promise<Launch | undefined>;
  hooks: SessionHooks;
}

/** One life of a server, from the decision to start it until its last process is gone. */
export class Run {
  readonly startedAt = Date.now();
  readonly opened: Promise<Session>;
  /** Set once `opened` has resolved. */
  session: Session | undefined;
  output: ProcessOutput | undefined;
  readonly #abort = new AbortController();
  #requests = 0;
  #onDrained: (() => void) | undefined;
  #ending: Promise<void> | undefined;

  constructor(plan: RunPlan) {
    setMaxListeners(0, this.#abort.signal);
    this.opened = this.#open(plan);
  }

  /** Runs requests on the session, which `retire` then waits for. */
  async use<T>(work: Promise<T>): Promise<T> {
    this.#requests++;
    try {
      return await work;
    } finally {
      if (--this.#requests === 0) this.#onDrained?.();
    }
  }

  /** Ends the run once its requests have settled. */
  async retire(reason: YardError): Promise<void> {
    if (this.#requests > 0) {
      await new Promise<void>((resolve) => {
        this.#onDrained = resolve;
      });
    }
    await this.end(reason);
  }

  /** Ends the run at any stage. Whatever still waits on it fails with `reason`. */
  end(reason: YardError): Promise<void> {
    this.#abort.abort(reason);
    this.#ending ??= this.opened.then(
      (session) => session.close(),
      () => {},
    );
    return this.#ending;
  }

  async #open({ server, settings, after, resolve, prepare, launch, hooks }: RunPlan): Promise<Session> {
    const { signal } = this.#abort;
    await after;
    signal.throwIfAborted();
    const alone = await resolve();
    const { skipProbe, sharing } = await prepare(alone);
    const resolved = sharing?.adapt(alone) ?? alone;
    const launcher = await launch(resolved, signal);
    this.output = new ProcessOutput(resolved.redactor);
    const { startSession } = await import("./session/start.js");
    const target = { server, resolved, settings, output: this.output, signal, launch: launcher };
    this.session = await startSession(target, {
      skipProbe,
      sharing,
      hooks,
      giveUp: (error) => this.#abort.abort(error),
    });
    return this.session;
  }
}
