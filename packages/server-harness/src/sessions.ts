import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import {
  counted,
  errorMessage,
  type Host,
  ownerName,
  spellOption,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import { clearLeftovers, type LaunchPlan, type TurnOptions } from "@mcpyard/launcher";
import type { Owner } from "./owner.js";
import { type Message, Session, type SessionTurn, type TurnResult } from "./session.js";

export interface SessionsOptions extends Pick<TurnOptions, "hostServers"> {
  host: Host;
  maxSessions: number;
  maxLiveSessions: number;
  onListChanged(): void;
  onTurnEnded(result: TurnResult): void;
}

/** A turn that has just begun. */
export interface Begun {
  session: Session;
  turn: SessionTurn;
}

/** One harness's sessions, within its limits. They live in a folder named for this process. */
export class Sessions {
  readonly #options: SessionsOptions;
  readonly #folder: string;
  /** In the order that their last turns ended, which is the order of eviction. */
  readonly #byId = new Map<string, Session>();
  readonly #clearing: Promise<void>;
  readonly #watched = new WeakSet<AbortSignal>();
  #closed = false;

  constructor(options: SessionsOptions) {
    const parent = join(yardPaths(options.host).stateDir, "sessions");
    this.#options = options;
    this.#folder = join(parent, ownerName());
    this.#clearing = clearLeftovers(parent);
  }

  /** Oldest first. */
  list(owner: Owner): Session[] {
    const started = [...this.#byId.values()].filter((session) => session.turn && belongsTo(session, owner));
    return started.sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  }

  /** Throws `SESSION_UNKNOWN`, also for another owner's. */
  get(id: string, owner: Owner): Session {
    const session = this.#byId.get(id);
    if (session && belongsTo(session, owner)) return session;
    throw new YardError("SESSION_UNKNOWN", `There is no session "${id.slice(0, 100)}"`, {
      hint: `See session_list. Only the last ${counted(this.#options.maxSessions, "finished session")} can be kept.`,
    });
  }

  async spawn(plan: LaunchPlan, prompt: string, owner: Owner): Promise<Begun> {
    this.#assertRoom();
    this.#endOnRevoking(owner);
    const id = randomBytes(6).toString("hex");
    const session: Session = new Session(id, owner, plan, join(this.#folder, id), {
      logger: this.#options.host.logger,
      hostServers: this.#options.hostServers,
      onTurnEnded: (result) => this.#turnEnded(session, result),
    });
    this.#byId.set(id, session);
    try {
      const turn = await session.send({ prompt });
      this.#options.onListChanged();
      return { session, turn };
    } catch (error) {
      await this.remove(session);
      throw error;
    }
  }

  async send(id: string, owner: Owner, message: Message): Promise<Begun> {
    const session = this.get(id, owner);
    if (!session.isLive || this.#closed) this.#assertRoom();
    return { session, turn: await session.send(message) };
  }

  /** Forgets a finished session and deletes its transcript. */
  async remove(session: Session): Promise<void> {
    this.#byId.delete(session.id);
    if (session.turn) this.#options.onListChanged();
    await this.#delete(session.folder);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#byId.values()].map((session) => session.stop("The harness was closed")));
    this.#byId.clear();
    await Promise.all([this.#delete(this.#folder), this.#clearing]);
  }

  #assertRoom(): void {
    if (this.#closed) throw new YardError("SERVER_CLOSED", "The harness is closing");
    const { maxLiveSessions, host } = this.#options;
    if ([...this.#byId.values()].filter(({ isLive }) => isLive).length < maxLiveSessions) return;
    const running = counted(maxLiveSessions, "agent is", "agents are");
    throw new YardError(
      "LIMIT_EXCEEDED",
      `${running} running, which is the limit (${spellOption(host.app, "maxLiveSessions")})`,
      {
        hint: "Wait for a turn to end, or end one with session_kill.",
      },
    );
  }

  /** No agent works on for a caller who has been shut out. */
  #endOnRevoking({ revoked }: Owner): void {
    revoked?.throwIfAborted();
    if (!revoked || this.#watched.has(revoked)) return;
    this.#watched.add(revoked);
    revoked.addEventListener("abort", () => {
      for (const session of this.#byId.values()) {
        if (session.owner.revoked === revoked)
          void session.stop("Its caller's access was withdrawn").then(() => this.remove(session));
      }
    });
  }

  #turnEnded(session: Session, result: TurnResult): void {
    if (this.#closed) return;
    this.#byId.delete(session.id);
    this.#byId.set(session.id, session);
    const finished = [...this.#byId.values()].filter(({ isLive }) => !isLive);
    for (const spare of surplusOf(finished, this.#options.maxSessions)) void this.remove(spare);
    this.#options.onTurnEnded(result);
  }

  async #delete(folder: string): Promise<void> {
    await rm(folder, { recursive: true, force: true }).catch((error) =>
      this.#options.host.logger.warn(`${folder} could not be removed: ${errorMessage(error)}`),
    );
  }
}

function belongsTo({ owner }: Session, { key }: Owner): boolean {
  return owner.key === key && !owner.revoked?.aborted;
}

/** What must go for `kept` to remain. Every owner's newest comes before anyone's second, so a busy one crowds nobody out. */
function surplusOf(oldestFirst: readonly Session[], kept: number): Session[] {
  const counts = new Map<Owner["key"], number>();
  const ranked = oldestFirst.toReversed().map((session) => {
    const rank = counts.get(session.owner.key) ?? 0;
    counts.set(session.owner.key, rank + 1);
    return { session, rank };
  });
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(kept)
    .map(({ session }) => session);
}
