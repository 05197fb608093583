/** One option of a server's command. Its key is its name in camel case: `skillDir` is `--skill-dir`. */
export interface Flag {
  readonly help: string;
  /** What the help calls its value. Without one it is a switch. */
  readonly value?: string;
  readonly repeats?: true;
  /** A switch that is on unless it is given, as `--no-prefix`. */
  readonly negated?: true;
  readonly choices?: readonly string[];
  /** The least and the most, for a whole number. */
  readonly range?: readonly [min: number, max?: number];
  readonly default?: string | number;
}

/** The values of a server's flags, by key. */
export type FlagValues<Key extends string> = {
  readonly [K in Key]?: string | number | boolean | readonly string[] | undefined;
};

/** Tools by whether they only read. */
export interface ToolNames {
  readonly readOnly: readonly string[];
  readonly other: readonly string[];
}

/** What can be known of a server without loading it. The CLI parses by it, and the launcher writes by it. */
export interface ServerDescription<Key extends string = string> {
  /** The command that serves it. */
  readonly command: string;
  readonly flags: Readonly<Record<Key, Flag>>;
  /** The tools that it always has with these flags. */
  tools(values: FlagValues<Key>): ToolNames;
}

/** Checks a description, and keeps the keys of its flags in its type. */
export function describeServer<Key extends string>(
  description: ServerDescription<Key>,
): ServerDescription<Key> {
  return description;
}

/** The flag that stands for a key on the command line. */
export function flagName(key: string, { negated }: Pick<Flag, "negated"> = {}): string {
  return `--${negated ? "no-" : ""}${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

/** The command and its flags. Each is one word with its value, so that none can swallow what follows. */
export function commandLine<Key extends string>(
  { command, flags }: ServerDescription<Key>,
  values: FlagValues<Key>,
): string[] {
  const words = (Object.keys(values) as Key[]).flatMap((key) => {
    const [flag, value] = [flags[key], values[key]];
    if (flag.value === undefined) return value === !flag.negated ? flagName(key, flag) : [];
    return [value ?? []].flat().map((item) => `${flagName(key)}=${item}`);
  });
  return [command, ...words];
}
