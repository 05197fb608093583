import { writeFile } from "node:fs";
import { setImmediate as letOthersRun } from "node:timers/promises";

const MOST = { files: 96, bytes: 8 * 1024 * 1024 };
/** A write goes on to its next step only when the event loop turns. */
const FILES_A_TURN = 16;

/** Writes new files on the thread pool, while the caller inflates the next ones. */
export class WriteQueue {
  readonly #running = { files: 0, bytes: 0 };
  #begun = 0;
  #failure: Error | undefined;
  #onWritten = () => {};

  /** Resolves when there is room for another. Rejects once any write has failed. */
  async add(file: string, data: Buffer, mode: number): Promise<void> {
    const running = this.#running;
    running.files++;
    running.bytes += data.length;
    writeFile(file, data, { flag: "wx", mode }, (error) => {
      running.files--;
      running.bytes -= data.length;
      this.#failure ??= error ?? undefined;
      this.#onWritten();
    });
    if (++this.#begun % FILES_A_TURN === 0) await letOthersRun();
    await this.#until(() => running.files < MOST.files && running.bytes < MOST.bytes);
  }

  /** Settles only when nothing is being written, so that the folder can be moved or deleted. */
  finish(): Promise<void> {
    return this.#until(() => this.#running.files === 0);
  }

  async #until(isReady: () => boolean): Promise<void> {
    while (!isReady())
      await new Promise<void>((resolve) => {
        this.#onWritten = resolve;
      });
    if (this.#failure) throw this.#failure;
  }
}
