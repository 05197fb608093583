import type { Yard } from "@mcpyard/client";
import { explainError } from "@mcpyard/core";
import { composeFrame, type Notice } from "./frame.js";
import { type Key, type PanelInput, takeKeyboard } from "./terminal/keyboard.js";
import { type PanelOutput, Screen } from "./terminal/screen.js";
import type { Style } from "./terminal/text.js";
import type { PanelControl, View } from "./view.js";

/** Spinners turn, and a server's stderr grows, without any event. */
const TICK_MS = { busy: 100, quiet: 500 };

export interface PanelSettings {
  readonly input: PanelInput;
  readonly output: PanelOutput;
  readonly color: boolean;
  readonly signal: AbortSignal | undefined;
  readonly suspend: (() => void) | undefined;
}

/** Runs a stack of views on a terminal: it passes keys to the top one, and paints it whenever it may differ. */
export class Panel implements PanelControl {
  readonly yard: Yard;
  readonly #settings: PanelSettings;
  readonly #screen: Screen;
  readonly #views: View[] = [];
  #notice: Notice | undefined;
  #keys: Promise<unknown> = Promise.resolve();
  #nextFrame: NodeJS.Immediate | undefined;
  #tick: NodeJS.Timeout | undefined;
  #giveBack: (() => void) | undefined;
  #end = () => {};
  #fail = (_error: unknown) => {};

  constructor(yard: Yard, settings: PanelSettings) {
    this.yard = yard;
    this.#settings = settings;
    this.#screen = new Screen(settings.output, settings.color);
  }

  /** Resolves once the panel has closed and the terminal is as it was. */
  async run(first: View): Promise<void> {
    const { input, output, signal } = this.#settings;
    if (signal?.aborted || !input.readable) return;
    const ended = new Promise<void>((resolve, reject) => {
      [this.#end, this.#fail] = [() => resolve(), reject];
    });
    // Keys that came before the end of the input still count.
    const endAfterKeys = () => void this.#keys.then(this.#end);
    const listeners: [NodeJS.EventEmitter, string, () => void][] = [
      [this.yard, "state", this.redraw],
      [this.yard, "catalogue", this.redraw],
      [this.yard, "config", this.#onConfig],
      [input, "end", endAfterKeys],
      [input, "close", endAfterKeys],
      [input, "error", this.#end],
      [output, "close", this.#end],
      [output, "error", this.#end],
      [process, "exit", this.#release],
    ];
    try {
      for (const [emitter, event, listener] of listeners) emitter.on(event, listener);
      signal?.addEventListener("abort", this.#end);
      this.open(first);
      this.#take();
      await ended;
    } finally {
      this.#release();
      for (const view of this.#views.splice(0)) view.onClose?.();
      signal?.removeEventListener("abort", this.#end);
      for (const [emitter, event, listener] of listeners) emitter.off(event, listener);
    }
  }

  open(view: View): void {
    this.#views.push(view);
  }

  close(view: View): void {
    if (!this.#views.includes(view)) return;
    for (const closed of this.#views.splice(this.#views.indexOf(view))) closed.onClose?.();
    if (this.#views.length === 0) this.#end();
    this.redraw();
  }

  notify(text: string, style?: Style): void {
    this.#notice = { text, style };
    this.redraw();
  }

  background(work: Promise<unknown>): void {
    work.then(this.redraw, this.#report);
  }

  copy(text: string): void {
    this.#screen.copy(text);
  }

  readonly redraw = (): void => {
    if (this.#giveBack) this.#nextFrame ??= setImmediate(() => this.#paint());
  };

  #paint(): void {
    this.#nextFrame = undefined;
    const view = this.#views.at(-1);
    try {
      if (view) this.#screen.paint(composeFrame(view, this.#notice, this.#screen.size));
    } catch (error) {
      this.#fail(error);
    }
    const isBusy = this.yard.connections().some(({ state }) => state === "connecting");
    clearTimeout(this.#tick);
    this.#tick = setTimeout(this.redraw, isBusy ? TICK_MS.busy : TICK_MS.quiet);
  }

  #take(): void {
    const keyboard = takeKeyboard(this.#settings.input, (key) => this.#onKey(key));
    const screen = this.#screen.take(this.redraw);
    this.#giveBack = () => {
      screen();
      keyboard();
    };
    this.redraw();
  }

  readonly #release = (): void => {
    const giveBack = this.#giveBack;
    clearImmediate(this.#nextFrame);
    clearTimeout(this.#tick);
    this.#giveBack = this.#nextFrame = undefined;
    giveBack?.();
  };

  #onKey(key: Key): void {
    const { suspend } = this.#settings;
    if (key.name === "ctrl-c" || key.name === "ctrl-d") this.#end();
    else if (key.name === "ctrl-l") this.#screen.invalidate();
    else if (key.name === "ctrl-z" && suspend) {
      this.#release();
      suspend();
      this.#take();
    }
    // In turn, so that each key meets the state that the one before has left.
    else this.#keys = this.#keys.then(() => this.#dispatch(key)).then(this.redraw, this.#report);
    this.redraw();
  }

  #dispatch(key: Key): unknown {
    const view = this.#views.at(-1);
    this.#notice = undefined;
    if (!view || view.onKey(key)) return undefined;
    const command = view
      .commands()
      .flat()
      .find(({ keys }) => keys.includes(key.name));
    return command?.obstacle ? this.notify(command.obstacle, "yellow") : command?.run();
  }

  readonly #onConfig = (): void => {
    for (const view of this.#views.toReversed()) view.onConfig?.();
    this.redraw();
  };

  readonly #report = (error: unknown): void => this.notify(explainError(error, this.yard.options.app), "red");
}
