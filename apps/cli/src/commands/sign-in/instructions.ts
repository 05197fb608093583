import { createInterface } from "node:readline";
import type { SignInPrompt } from "@mcpyard/client/auth";
import { explainError } from "@mcpyard/core";
import { commandFor } from "../../app.js";
import { note } from "../../terminal/output.js";
import { canAsk } from "../../terminal/prompt.js";

/** Tells the person what to do, and takes a pasted redirect from stdin until `stop` aborts. */
export function instruct(
  name: string,
  prompt: SignInPrompt,
  opensBrowser: boolean,
  stop: AbortController,
): void {
  const opening = opensBrowser
    ? "Opening your browser. If nothing opens, go to:"
    : "Open this address in a browser:";
  note(`${opening}\n\n  ${prompt.url}\n`);
  if (prompt.kind === "device") {
    note(`Enter or confirm this code there: ${prompt.code}`);
    return;
  }
  if (prompt.deviceAvailable)
    note(`To sign in with a short code instead: ${commandFor("login", name, { device: true })}`);
  note(
    "If the browser is on another machine, it ends on a page that does not load. Paste that page's address here.",
  );

  // The end of input is no reason to stop: the browser may still arrive by itself.
  const output = canAsk() ? process.stderr : undefined;
  const lines = createInterface({ input: process.stdin, output, prompt: "", signal: stop.signal });
  lines.on("SIGINT", () => stop.abort());
  lines.on("line", (line) => {
    try {
      if (line.trim()) prompt.paste(line);
    } catch (error) {
      note(explainError(error));
    }
  });
}
