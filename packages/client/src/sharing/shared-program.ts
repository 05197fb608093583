import { printable, VERSION, YardError } from "@mcpyard/core";
import { quoted } from "../errors.js";
import type { Program, Target } from "../session/target.js";
import { endError } from "../stdio/process.js";
import { findKeeper, type KeeperLink, unavailable } from "./find-keeper.js";
import { sharingFolder } from "./place.js";
import type { Attachment, Report, Wanted } from "./protocol.js";

/** A keeper may be on its way out just as a caller comes. */
const TRIES = 3;
const MOST_NAMED = 8;

/** A server's process in the keeper, as one of its callers sees it. Stopping it only lets go. */
export class SharedProgram implements Program {
  readonly ended: Promise<YardError>;
  /** Settles once its messages can pass, or it has ended. */
  readonly attached: Promise<void>;
  attachment: Attachment | undefined;
  failure: YardError | undefined;
  readonly #target: Omit<Target, "startProgram">;
  readonly #early: { sent: string[]; received: Buffer[] } = { sent: [], received: [] };
  #link: KeeperLink | undefined;
  #onEnded!: (error: YardError) => void;
  #onData: ((chunk: Buffer) => void) | undefined;
  #onTooLarge: ((id: number) => void) | undefined;

  constructor(target: Omit<Target, "startProgram">, wanted: Wanted) {
    this.#target = target;
    this.ended = new Promise((resolve) => {
      this.#onEnded = resolve;
    });
    this.attached = this.#attach(wanted).catch((error) => this.#end(error));
  }

  get pid(): number | undefined {
    return this.attachment?.pid;
  }

  get joined(): boolean {
    return this.attachment?.era !== undefined;
  }

  get unread(): number {
    return this.#link?.unread ?? 0;
  }

  read(onData: (chunk: Buffer) => void, onTooLarge?: (id: number) => void): void {
    this.#onData = onData;
    this.#onTooLarge = onTooLarge;
    for (const line of this.#early.received.splice(0)) onData(line);
  }

  write(text: string): void {
    if (this.attachment) this.#link?.write(text);
    else this.#early.sent.push(text);
  }

  /** The handshake is done, so that callers who have waited for it may come. */
  markOpened(): void {
    if (!this.joined) this.#link?.send({ type: "opened" });
  }

  async stop(): Promise<void> {
    this.#end(new YardError("SERVER_STOPPED", `${quoted(this.#target.server.name)} was disconnected`));
  }

  async #attach(wanted: Wanted): Promise<void> {
    const { host } = this.#target.settings;
    for (let tries = 0; tries < TRIES; tries++) {
      const link =
        (await findKeeper(sharingFolder(host), VERSION)) ??
        (await (await import("./start-keeper.js")).startKeeper(host));
      if (!link) continue;
      this.#link = link;
      if (this.failure) return link.close();
      link.onMessage = (line) => (this.#onData ? this.#onData(line) : this.#early.received.push(line));
      await new Promise<void>((resolve) => {
        link.onControl = (report) => {
          this.#onReport(report);
          resolve();
        };
        void link.closed.then(resolve);
        link.send({ type: "attach", wanted });
      });
      if (this.failure) return;
      if (!this.attachment) continue;
      const message = `${quoted(wanted.name)} has ended with the background process that held it`;
      void link.closed.then(() => this.#end(new YardError("SERVER_EXITED", message)));
      return;
    }
    throw unavailable("keeps ending");
  }

  #onReport(report: Report): void {
    const { server, resolved, output, settings, launch } = this.#target;
    const name = quoted(server.name);
    switch (report.type) {
      case "attached":
        this.attachment = report;
        for (const text of this.#early.sent.splice(0)) this.write(text);
        if (report.differences.length > 0) settings.host.logger.warn(apartFor(name, report.differences));
        break;
      case "stderr":
        output.addStderr(Buffer.from(report.text));
        break;
      case "stray":
        output.addStray(Buffer.from(report.text));
        break;
      case "refusal":
        launch?.onRefusal?.(report.host, (line) => output.addStderr(Buffer.from(`${line}\n`)));
        break;
      case "declined":
        settings.host.logger.warn(`Declined a question of ${name}: it could be for another of its callers.`);
        break;
      case "tooLarge":
        this.#onTooLarge?.(report.id);
        break;
      case "exit": {
        const error = report.fault && Object.assign(new Error(), report.fault);
        this.#end(endError({ name: server.name, resolved, output, launch }, { ...report, error }));
        break;
      }
      case "stopped":
        this.#end(new YardError("SERVER_STOPPED", `${name} ${report.how}`));
        break;
      case "overLimit":
        this.#end(new YardError("LIMIT_EXCEEDED", `${name} ${report.limit}`));
    }
  }

  #end(error: YardError): void {
    this.failure ??= error;
    this.#link?.close();
    this.#onEnded(this.failure);
  }
}

function apartFor(name: string, differences: string[]): string {
  const more = differences.length > MOST_NAMED ? ` and ${differences.length - MOST_NAMED} more` : "";
  const named = printable(differences.slice(0, MOST_NAMED).join(", "));
  return `${name} starts afresh here, since the process that already runs differs in: ${named}${more}`;
}
