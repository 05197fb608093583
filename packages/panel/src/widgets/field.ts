import type { Key } from "../terminal/keyboard.js";
import { type Line, span } from "../terminal/text.js";

/** One line of typed or pasted text. */
export class Field {
  text = "";

  /** Whether the key was one that edits. */
  onKey({ name, text }: Key): boolean {
    if (text !== undefined) this.text += text;
    else if (name === "backspace") this.text = this.text.replace(/.$/su, "");
    else if (name === "ctrl-u") this.text = "";
    else return false;
    return true;
  }

  /** The end of the text, with a cursor. */
  line(prompt: string, width: number): Line {
    const room = width - prompt.length - 1;
    const shown = this.text.length > room ? `…${this.text.slice(1 - room)}` : this.text;
    return [span(prompt, "cyan"), span(shown), span("█", "cyan")];
  }
}
