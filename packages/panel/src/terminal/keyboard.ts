import { emitKeypressEvents, type Interface, type Key as NodeKey } from "node:readline";
import { PassThrough, type Readable } from "node:stream";

/** Where keys come from: `process.stdin`, or any stream that carries what a terminal sends. */
export interface PanelInput extends Readable {
  readonly isRaw?: boolean;
  setRawMode?(raw: boolean): unknown;
}

export interface Key {
  /** A character as typed, a name such as `up`, `enter` or `ctrl-c`, or `paste`. */
  readonly name: string;
  /** What it adds to a text field, if anything. */
  readonly text?: string;
}

/** A lone Esc is told from the start of a longer sequence by the pause after it. */
const ESCAPE_MS = 50;

/**
 * Takes the input over, from a host's `readline` too, and returns the function that hands it back.
 * Pasted text is never taken for commands.
 */
export function takeKeyboard(input: PanelInput, onKey: (key: Key) => void): () => void {
  const decoder = new PassThrough();
  emitKeypressEvents(decoder, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface);
  let pasted: string | undefined;
  decoder.on("keypress", (text: string | undefined, key: NodeKey) => {
    if (key.name === "paste-start") pasted = "";
    // Ctrl-C gets through, in case the end of a paste never comes.
    else if (pasted === undefined || text === "\x03") onKey(keyOf(text, key));
    else if (key.name !== "paste-end") pasted += isText(text) ? text : "";
    else {
      onKey({ name: "paste", text: pasted });
      pasted = undefined;
    }
  });

  const hostListeners = input.rawListeners("data") as ((chunk: unknown) => void)[];
  const [wasRaw, wasFlowing] = [Boolean(input.isRaw), input.readableFlowing === true];
  const feed = (chunk: Buffer | string) => decoder.write(chunk);
  input.setRawMode?.(true);
  input.removeAllListeners("data").on("data", feed).resume();
  return () => {
    decoder.removeAllListeners("keypress");
    input.off("data", feed);
    for (const listener of hostListeners) input.on("data", listener);
    if (!wasFlowing) input.pause();
    if (!input.destroyed) input.setRawMode?.(wasRaw);
  };
}

function isText(text: string | undefined): text is string {
  return text !== undefined && !/\p{Cc}/u.test(text);
}

function keyOf(text: string | undefined, { name = "", ctrl, meta }: NodeKey): Key {
  if (name === "escape") return { name };
  if (ctrl || meta) return { name: `${ctrl ? "ctrl" : "alt"}-${name}` };
  return isText(text) ? { name: text, text } : { name: name === "return" ? "enter" : name };
}
