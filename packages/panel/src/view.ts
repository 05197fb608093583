import type { Yard } from "@mcpyard/client";
import type { Key } from "./terminal/keyboard.js";
import type { Size } from "./terminal/screen.js";
import type { Line, Style } from "./terminal/text.js";

/** What a key does, and how the footer says so. */
export interface Command {
  /** The first is the one shown. */
  readonly keys: readonly [string, ...string[]];
  readonly label: string;
  /** Why it cannot be used now. It is dimmed, and its key shows this instead. */
  readonly obstacle?: string | false | undefined;
  /** Later keys wait for the promise, so anything slow goes through `PanelControl.background`. */
  run(): unknown;
}

/** One screen of the panel. */
export interface View {
  title(): Line;
  /** Called once for each frame, and all that it returns is painted. */
  body(size: Size): readonly Line[];
  /** One group for each row of the footer. */
  commands(): readonly (readonly Command[])[];
  /** Which part of a longer body is showing. */
  position?(): string;
  /** Shown above the keys while there is no message. */
  advice?(): string | undefined;
  /** Sees each key before the commands do, and says whether it has used it. */
  onKey(key: Key): boolean;
  /** The config or trust files were read again. */
  onConfig?(): void;
  onClose?(): void;
}

/** What views can do with the panel. */
export interface PanelControl {
  readonly yard: Yard;
  open(view: View): void;
  /** Closing the last view closes the panel. */
  close(view: View): void;
  /** Shows a message until the next key. */
  notify(text: string, style?: Style): void;
  /** Lets work go on while keys are handled. Its failure becomes a message. */
  background(work: Promise<unknown>): void;
  copy(text: string): void;
  redraw(): void;
}

export function backCommand(panel: PanelControl, view: View, label = "Back"): Command {
  return { keys: ["escape", "left", "q"], label, run: () => panel.close(view) };
}
