import { valueAt } from "@mcpyard/config";
import { isRecord, setOwn } from "@mcpyard/core";
import { legalName } from "@mcpyard/core/names";

export type Table = Record<string, unknown>;

/** The text at a path in an event. Agents change their events, so nothing is assumed of the shape. */
export function textAt(value: unknown, ...path: string[]): string | undefined {
  const found = valueAt(value, path);
  return typeof found === "string" ? found : undefined;
}

/** The object at a path, or an empty one. */
export function tableAt(value: unknown, ...path: string[]): Table {
  const found = valueAt(value, path);
  return isRecord(found) ? found : {};
}

/** Layers of config as Codex and opencode join them: objects by key, and for all else the last one. */
export function mergeTables(...layers: Table[]): Table {
  const merged: Table = {};
  for (const [key, value] of layers.flatMap(Object.entries)) {
    setOwn(merged, key, isRecord(value) ? mergeTables(tableAt(merged, key), value) : value);
  }
  return merged;
}

export function without(table: Table, keys: readonly string[]): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => !keys.includes(key)));
}

/** The value of each use of an option, whose spellings are `names`, with the words that give it. */
export function optionUses(args: readonly string[], ...names: string[]) {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.slice(0, end).flatMap((arg, index) => {
    if (names.includes(arg)) return { value: args[index + 1] ?? "", words: [index, index + 1] };
    const name = names.find((each) => arg.startsWith(each.length === 2 ? each : `${each}=`));
    return name ? { value: arg.slice(name.length).replace(/^=/, ""), words: [index] } : [];
  });
}

/** `--name=value` for each value that is given. In one word, a flag cannot swallow what follows it. */
export function flags(values: Record<string, string | number | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
}

/** A glob of a tool's name as Claude Code and opencode write it in a rule. */
export function legalGlob(glob: string): string {
  return glob.split("*").map(legalName).join("*");
}
