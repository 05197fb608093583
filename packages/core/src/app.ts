import { VERSION } from "./version.js";

/** The product that the libraries work for. */
export interface App {
  /** Names its folders and its keychain service, and is what servers and providers know it as. */
  readonly name: string;
  readonly version: string;
  /** What a person types before `approve NAME`, such as `acme mcp` or `/mcp`. Without it, no command is suggested. */
  readonly command?: string | undefined;
  /** How its users set one of the libraries' options, such as by a flag. Default: the option's own name. */
  spellOption?(option: string, value?: string): string;
}

/** The default, which shares its config, decisions and sign-ins with the `mcpyard` command. */
export const MCPYARD: App = { name: "mcpyard", version: VERSION, command: "mcpyard" };

/** An option, with its value if one matters, as the app's users would give it. */
export function spellOption(app: App | undefined, option: string, value?: string): string {
  return (
    app?.spellOption?.(option, value) ??
    `\`${option}${value === undefined ? "" : `: ${/^(true|false|\d+)$/.test(value) ? value : JSON.stringify(value)}`}\``
  );
}
