import type { Connection } from "@mcpyard/client";
import type { SignInPrompt } from "@mcpyard/client/auth";
import type { ServerStatus } from "@mcpyard/trust";
import type { Key } from "../terminal/keyboard.js";
import type { Size } from "../terminal/screen.js";
import { type Line, span, wrap } from "../terminal/text.js";
import type { Command, PanelControl, View } from "../view.js";
import { Field } from "../widgets/field.js";
import { Pager } from "../widgets/pager.js";
import { forgetAccounts } from "./account.js";
import { connectionOf } from "./server.js";
import { reconnect } from "./server-commands.js";
import { whyNotRunning } from "./server-text.js";

/** Sign in and sign out, for one entry. */
export function signInCommands(panel: PanelControl, status: ServerStatus): Command[] {
  const connection = connectionOf(panel.yard, status) as Connection;
  const obstacle = !connection
    ? whyNotRunning(status)
    : connection.server.definition.type === "stdio" && "Only HTTP and SSE servers have a sign-in.";

  async function leave(): Promise<void> {
    const { signOut } = await import("@mcpyard/client/auth");
    const { server, name } = connection;
    const result = await signOut(server, panel.yard.options);
    forgetAccounts(panel);
    if (result.outcome === "not-signed-in") return panel.notify(`You are not signed in to "${name}"`);
    if (result.outcome === "forgotten")
      panel.notify(`Signed out of "${name}", but its tokens were not revoked. ${result.reason}`, "yellow");
    else panel.notify(`Signed out of "${name}"`, "green");
    reconnect(panel, connection);
  }

  return [
    { keys: ["s"], label: "Sign in", obstacle, run: () => panel.open(new SignInView(panel, connection)) },
    { keys: ["o"], label: "Sign out", obstacle, run: () => panel.background(leave()) },
  ];
}

/** A sign-in under way. Closing the view cancels it. */
class SignInView implements View {
  readonly #panel: PanelControl;
  readonly #connection: Connection;
  readonly #cancel = new AbortController();
  readonly #redirect = new Field();
  readonly #pager = new Pager();
  #prompt: SignInPrompt | undefined;

  constructor(panel: PanelControl, connection: Connection) {
    this.#panel = panel;
    this.#connection = connection;
    panel.background(this.#signIn());
  }

  async #signIn(): Promise<void> {
    const [panel, { server, name }, { signal }] = [this.#panel, this.#connection, this.#cancel];
    try {
      const { signIn } = await import("@mcpyard/client/auth");
      const onPrompt = (prompt: SignInPrompt) => {
        this.#prompt = prompt;
        panel.redraw();
      };
      const { outcome, signedInAs } = await signIn(server, { ...panel.yard.options, signal, onPrompt });
      forgetAccounts(panel);
      const isNew = outcome === "signed-in";
      const where = `"${name}"${signedInAs ? ` as ${signedInAs}` : ""}`;
      panel.notify(isNew ? `Signed in to ${where}` : `You are signed in to ${where} already`, "green");
      if (isNew || this.#connection.state !== "connected") reconnect(panel, this.#connection);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      panel.close(this);
    }
  }

  onConfig(): void {
    if (!this.#panel.yard.connections().includes(this.#connection)) this.#panel.close(this);
  }

  onClose(): void {
    this.#cancel.abort();
  }

  title(): Line {
    return [span("Sign in", "bold"), span("  "), span(this.#connection.name)];
  }

  body({ width, height }: Size): readonly Line[] {
    const prompt = this.#prompt;
    if (!prompt) return [[span("Asking the server how to sign in…", "dim")]];
    const link = wrap(prompt.url, width, { style: "cyan" }).map((row) =>
      row.map((part) => ({ ...part, link: prompt.url })),
    );
    const opening = [
      ...wrap("Sign in at this address, if your browser has not opened it:", width),
      [],
      ...link,
      [],
    ];
    if (prompt.kind === "device")
      return this.#pager.window([[span("Your code is "), span(prompt.code, "bold")], [], ...opening], height);
    const advice = "If the browser is on another machine, paste the address that it ends on:";
    return [
      ...this.#pager.window([...opening, ...wrap(advice, width)], height - 1),
      this.#redirect.line("> ", width),
    ];
  }

  position(): string {
    return this.#pager.position();
  }

  commands(): Command[][] {
    const [panel, prompt] = [this.#panel, this.#prompt];
    const cancel: Command = { keys: ["escape"], label: "Cancel", run: () => panel.close(this) };
    if (!prompt) return [[cancel]];
    const copy = () => {
      panel.copy(prompt.url);
      panel.notify("Sent the address to your terminal's clipboard");
    };
    const always: Command[] = [{ keys: ["tab"], label: "Copy the address", run: copy }, cancel];
    if (prompt.kind === "device") return [always];
    const submit = () => {
      const { text } = this.#redirect;
      this.#redirect.text = "";
      prompt.paste(text);
    };
    const obstacle = this.#redirect.text === "" && "Paste the address from the browser first.";
    return [[{ keys: ["enter"], label: "Use what I pasted", obstacle, run: submit }, ...always]];
  }

  onKey(key: Key): boolean {
    return (this.#prompt?.kind === "browser" && this.#redirect.onKey(key)) || this.#pager.onKey(key);
  }
}
