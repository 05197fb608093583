import { type App, spellOption } from "./app.js";
import { printable, shellQuote } from "./text.js";

/** For each action: what leads up to its command, and what is said where there is no command. */
const WORDING = {
  approve: ["Review it with", "Review and approve it."],
  enable: ["Turn it on with", "Turn it on."],
  disable: ["Turn it off with", "Turn it off."],
  remove: ["Choose one, as in", "Say which scope is meant."],
  login: ["Sign in with", "Sign in to it."],
  get: ["See its entry with", "Check its entry."],
  tools: ["See its tools with", "List its tools to see their names."],
  prompts: ["See its prompts with", "List its prompts to see their names."],
  list: ["See the servers with", "List the servers to see their names."],
  reconnect: ["Reconnect it with", "Reconnect it."],
  pin: ["Review the change with", "Review the change, and pin the server again."],
  sandbox: ["Allow it with", "The user can allow it in the server's sandbox."],
  rules: ["See the rules with", "Look at the rules."],
  doctor: ["See them all with", "Run a diagnosis to see them all."],
} as const;

/** A remedy that one of the app's commands carries out. */
export interface CommandRemedy {
  readonly action: keyof typeof WORDING;
  readonly server?: string;
  /** The options that the command needs. */
  readonly options?: Readonly<Record<string, string | true>>;
}

/** What would put a failure right, as data, so that each face can offer it in its own way. */
export type Remedy =
  | CommandRemedy
  | { readonly action: "upgrade" }
  | {
      readonly action: "set";
      readonly option: string;
      readonly value?: string;
      /** What that achieves. It finishes "To …". */
      readonly goal: string;
    };

/** A remedy as a sentence for the app's users. With no app, it names no product and no command. */
export function describeRemedy(remedy: Remedy, app?: App): string {
  if (remedy.action === "upgrade") return `Upgrade ${app?.name ?? "this program"}.`;
  if (remedy.action === "set")
    return `To ${remedy.goal}, use ${spellOption(app, remedy.option, remedy.value)}.`;
  const [lead, plain] = WORDING[remedy.action];
  const command = remedyCommand(remedy, app);
  return command ? `${lead}: ${command}` : plain;
}

/** The command that carries out a remedy, if the app has one. It is safe to paste whatever the name and values hold. */
export function remedyCommand(
  { action, server, options = {} }: CommandRemedy,
  app?: App,
): string | undefined {
  const settings = Object.entries(options);
  // Without its options, the command would do something else.
  if (!app?.command || (settings.length > 0 && !app.spellOption)) return undefined;
  const flags = settings.map(([option, value]) =>
    spellOption(app, option, value === true ? undefined : printable(shellQuote(value))),
  );
  const name =
    server === undefined ? [] : [...(server.startsWith("-") ? ["--"] : []), printable(shellQuote(server))];
  return [app.command, action, ...flags, ...name].join(" ");
}
