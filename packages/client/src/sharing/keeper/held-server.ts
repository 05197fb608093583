import { randomUUID } from "node:crypto";
import { StringDecoder } from "node:string_decoder";
import type { Exit } from "@mcpyard/core/process";
import { startProcess } from "@mcpyard/sandbox/start";
import { messageLines } from "../../session/lines.js";
import { Pipes } from "../../stdio/pipes.js";
import { atMost } from "../../wait.js";
import type { Report, SharedProcess, Wanted } from "../protocol.js";
import { LIMITS, MIB } from "./limits.js";
import { type CallerLink, Member, messagesIn } from "./member.js";
import { Switchboard } from "./switchboard.js";

/** From end of input to SIGTERM. It may have work of any caller to save. */
const GRACE_MS = 2_000;
/** How much of its stderr a caller who comes later is given, and how much of a line that is not protocol. */
const TAIL = 16 * 1024;

/** One process of a shared server, from its start for a first caller until it has gone. */
export class HeldServer {
  readonly wanted: Wanted;
  readonly instance = randomUUID();
  isEnding = false;
  readonly #settled: Promise<void>;
  readonly #gone: Promise<void>;
  readonly #startedAt = new Date();
  readonly #idleMs: number;
  readonly #pipes: Pipes;
  readonly #board: Switchboard;
  #onOpened!: () => void;
  #idle: { timer: NodeJS.Timeout; until: Date } | undefined;
  #isOutdated = false;
  #stderr = "";

  constructor(wanted: Wanted, idleMs: number, onGone: () => void) {
    this.wanted = wanted;
    this.#idleMs = idleMs;
    const group = startProcess(wanted.plan, (host) => {
      for (const member of this.#board.atWork()) member.tell({ type: "refusal", host });
    });
    const decoder = new StringDecoder();
    this.#pipes = new Pipes(group, (chunk) => this.#onStderr(decoder.write(chunk)));
    this.#board = new Switchboard(this.#pipes, wanted);
    const lines = messageLines(Math.max(wanted.maxMessageBytes, LIMITS.messageMiB * MIB), {
      onLine: (line) => this.#onLine(line),
      onTooLarge: (id) => this.#board.onTooLarge(id),
    });
    this.#pipes.read((chunk) => lines.push(chunk));
    void group.exited.then(() => {
      this.isEnding = true;
    });
    this.#gone = this.#pipes.drained.then(async (exit) => {
      lines.flush();
      this.#dismiss(exitReport(exit));
      await this.#pipes.stop();
      onGone();
    });
    this.#settled = new Promise((resolve) => {
      this.#onOpened = resolve;
      void this.#gone.then(resolve);
    });
  }

  /** Whether more callers may join. */
  get isOpen(): boolean {
    return this.#board.era !== undefined && !this.isEnding;
  }

  /** Waits up to `ms` for its handshake or its end. A first caller that is suspended must not keep the others out. */
  async settle(ms: number): Promise<void> {
    if (this.isEnding) return this.#gone;
    const wasWaiting = !this.#board.owesAnswers;
    await atMost(ms, this.#settled);
    if (wasWaiting && !this.#board.owesAnswers && !this.isOpen)
      await this.stop("was stopped, since its handshake was left unfinished");
  }

  /** The first caller does the handshake, just as it would with a process of its own. */
  join(link: CallerLink, differences: string[] = []): void {
    const [member, board] = [new Member(link), this.#board];
    this.#stopIdling();
    board.members.add(member);
    link.onMessage = (line) => {
      for (const message of messagesIn(line) ?? [])
        this.#unlessTooDeep(() => board.fromCaller(member, message));
    };
    link.onControl = ({ type }) => {
      if (type !== "opened") return;
      board.open();
      this.#onOpened();
    };
    void link.closed.then(() => this.#leave(member));
    member.tell({
      type: "attached",
      pid: this.#pipes.pid,
      instance: this.instance,
      era: board.era,
      differences,
    });
    if (this.#stderr) member.tell({ type: "stderr", text: this.#stderr });
  }

  /** Entries that are given on a command line or by a host may differ side by side. */
  isOutdatedBy({ scope, digest }: Wanted): boolean {
    return scope !== "cli" && scope !== "host" && digest !== this.wanted.digest;
  }

  stopOnceUnused(): void {
    this.#isOutdated = true;
    if (this.#board.members.size === 0) void this.stop("");
  }

  /** `how` ends the message that its callers get. Resolves when its processes are gone. */
  stop(how: string): Promise<void> {
    this.isEnding = true;
    this.#dismiss({ type: "stopped", how });
    void this.#pipes.stop(this.#board.hasBeenCalled ? GRACE_MS : 0);
    return this.#gone;
  }

  describe(): SharedProcess {
    const { name, scope, project, folder, key } = this.wanted;
    return {
      ...{ name, scope, project, folder, key },
      pid: this.#pipes.pid,
      keeperPid: process.pid,
      startedAt: this.#startedAt.toISOString(),
      callers: this.#board.members.size,
      stopsAt: this.#idle?.until.toISOString(),
    };
  }

  #leave(member: Member): void {
    if (this.isEnding) return;
    this.#board.leave(member);
    if (this.#board.members.size > 0) return;
    // A handshake that was left half done cannot be taken over.
    if (!this.isOpen || this.#isOutdated) void this.stop("");
    else {
      const timer = setTimeout(() => this.stop(""), this.#idleMs);
      this.#idle = { timer, until: new Date(Date.now() + this.#idleMs) };
    }
  }

  #stopIdling(): void {
    clearTimeout(this.#idle?.timer);
    this.#idle = undefined;
  }

  #dismiss(why: Report): void {
    this.#stopIdling();
    for (const { link } of this.#board.members) link.end(why);
  }

  #onLine(line: Buffer): void {
    const messages = messagesIn(line);
    for (const message of messages ?? []) this.#unlessTooDeep(() => this.#board.fromServer(message));
    const text = messages ? "" : line.toString("utf8", 0, TAIL).trim();
    if (text) this.#tellAll({ type: "stray", text });
  }

  /** JSON that can be read may still be too deep to write, and one message must not end every server. */
  #unlessTooDeep(pass: () => void): void {
    try {
      pass();
    } catch {
      this.#tellAll({ type: "stray", text: "(a message that could not be passed on)" });
    }
  }

  #onStderr(text: string): void {
    this.#stderr = (this.#stderr + text).slice(-TAIL);
    this.#tellAll({ type: "stderr", text: text.slice(-TAIL) });
  }

  /** A caller that is behind is spared what only helps a diagnosis. */
  #tellAll(report: Report): void {
    for (const member of this.#board.members) if (member.link.unread < MIB) member.tell(report);
  }
}

export function exitReport({ code, signal, error }: Exit): Report {
  return { type: "exit", code, signal, fault: error && { code: error.code, message: error.message } };
}
