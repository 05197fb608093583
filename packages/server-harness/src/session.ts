import { EventEmitter, once } from "node:events";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorMessage, type Logger, YardError } from "@mcpyard/core";
import { type LaunchPlan, startTurn, type Turn, type TurnOptions, type TurnOutcome } from "@mcpyard/launcher";
import type { Owner } from "./owner.js";
import { MAX_PAGE_BYTES, Transcript, wholeCharacters } from "./transcript.js";

/** How a turn ended, as callers get it and `done.json` holds it. */
export interface TurnResult extends TurnOutcome {
  session: string;
  turn: number;
  status: "exited";
  /** The whole answer is then only in the transcript. */
  answerTruncated?: true;
}

/** One turn of a session. It stays valid when later ones begin. */
export interface SessionTurn extends Pick<Turn, "report" | "warnings" | "stop"> {
  readonly number: number;
  readonly done: Promise<TurnResult>;
  /** Set when it has ended. */
  result?: TurnResult;
}

export interface Message {
  prompt: string;
  mode?: string;
  /** Interrupts a running turn. */
  steer?: boolean;
}

export interface SessionHooks extends Pick<TurnOptions, "hostServers"> {
  logger: Logger;
  onTurnEnded(result: TurnResult): void;
}

/** One conversation with one agent. Each turn is a process of its own. */
export class Session {
  readonly transcript: Transcript;
  readonly startedAt = new Date().toISOString();
  /** Absent only while the first turn is being started. */
  turn: SessionTurn | undefined;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #sending: Promise<unknown> | undefined;
  #conversation: string | undefined;
  /** The prompt of a turn whose agent has not named a conversation yet. */
  #unacknowledged: string | undefined;

  constructor(
    readonly id: string,
    readonly owner: Owner,
    readonly plan: LaunchPlan,
    readonly folder: string,
    readonly hooks: SessionHooks,
  ) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.transcript = new Transcript(join(folder, "transcript.jsonl"));
  }

  /** Whether an agent runs, or is about to. */
  get isLive(): boolean {
    return this.#sending !== undefined || (this.turn !== undefined && !this.turn.result);
  }

  /** Begins the next turn. Throws `SESSION_BUSY` or `SESSION_NOT_RESUMABLE`. */
  async send(message: Message): Promise<SessionTurn> {
    if (this.#sending || (this.isLive && !message.steer)) {
      throw new YardError("SESSION_BUSY", `Session ${this.id} is in the middle of a turn`, {
        hint: "Wait for it with session_read, or pass steer: true to interrupt it.",
      });
    }
    const sending = this.#send(message);
    this.#sending = sending.catch(() => {});
    try {
      return await sending;
    } finally {
      this.#sending = undefined;
    }
  }

  async stop(reason: string): Promise<void> {
    await this.#sending;
    await this.turn?.stop(reason);
    await this.turn?.done;
  }

  /** Resolves when `condition` holds, trying it after each output and each turn. Rejects on `signal`. */
  async until(condition: () => boolean, signal: AbortSignal): Promise<void> {
    while (!condition()) await once(this.#changes, "change", { signal });
  }

  async #send({ prompt, mode }: Message): Promise<SessionTurn> {
    const interrupted = this.turn?.result ? undefined : this.turn;
    await interrupted?.stop("Interrupted by a later prompt");
    await interrupted?.done;
    if (this.turn && !this.#conversation && !interrupted) {
      throw new YardError("SESSION_NOT_RESUMABLE", `Session ${this.id} ended before its conversation began`, {
        hint: "Start a new one with spawn.",
      });
    }
    // With nothing to resume yet, the interrupted prompt is sent again, so that the agent has both.
    const whole = [this.#unacknowledged ?? [], prompt].flat().join("\n\n");
    this.#unacknowledged = this.#conversation ? undefined : whole;
    let started: Turn | undefined;
    const onOutput = (chunk: Buffer) => {
      this.#noteConversation(started);
      this.transcript.append(chunk);
      this.#changes.emit("change");
    };
    try {
      this.transcript.begin();
      started = await startTurn(this.plan, {
        prompt: whole,
        mode,
        resume: this.#conversation,
        onOutput,
        hostServers: this.hooks.hostServers,
      });
    } catch (error) {
      this.transcript.end();
      throw error;
    }
    const turn: SessionTurn = {
      ...started,
      number: (this.turn?.number ?? 0) + 1,
      done: started.done.then((outcome) => this.#finish(turn, outcome)),
    };
    this.#writeMarker(undefined);
    this.turn = turn;
    return turn;
  }

  #noteConversation(turn: Pick<Turn, "report"> | undefined): void {
    this.#conversation ??= turn?.report.conversation;
    if (this.#conversation) this.#unacknowledged = undefined;
  }

  #finish(turn: SessionTurn, outcome: TurnOutcome): TurnResult {
    this.#noteConversation(turn);
    this.transcript.end();
    const result: TurnResult = {
      session: this.id,
      turn: turn.number,
      status: "exited",
      ...outcome,
      ...limitAnswer(outcome.answer),
    };
    turn.result = result;
    this.#writeMarker(result);
    this.#changes.emit("change");
    this.hooks.onTurnEnded(result);
    return result;
  }

  /** `done.json` is there between turns, and appears whole, for scripts that watch for it. */
  #writeMarker(result: TurnResult | undefined): void {
    const marker = join(this.folder, "done.json");
    try {
      if (result) {
        writeFileSync(`${marker}.draft`, `${JSON.stringify({ version: 1, ...result })}\n`, { mode: 0o600 });
        renameSync(`${marker}.draft`, marker);
      } else rmSync(marker, { force: true });
    } catch (error) {
      this.hooks.logger.warn(`${marker} could not be updated: ${errorMessage(error)}`);
    }
  }
}

/** An answer that fits in a result. */
export function limitAnswer(answer: string | undefined): Pick<TurnResult, "answer" | "answerTruncated"> {
  if (answer === undefined) return {};
  if (Buffer.byteLength(answer) <= MAX_PAGE_BYTES) return { answer };
  const bytes = Buffer.from(answer.slice(0, MAX_PAGE_BYTES)).subarray(0, MAX_PAGE_BYTES);
  return { answer: bytes.toString("utf8", 0, wholeCharacters(bytes)), answerTruncated: true };
}
