import { canonicalJson, isRecord, ownValue, printable } from "@mcpyard/core";

/** All that a server said of its tools when a person accepted them. */
export interface Pin {
  readonly instructions?: string | undefined;
  /** By name, each as it was listed. */
  readonly tools: Readonly<Record<string, object>>;
}

interface Named {
  readonly name: string;
}

/** What a server says now. */
export interface Offer {
  readonly instructions?: string | undefined;
  readonly tools?: readonly Named[] | undefined;
}

/** How a server's tools and instructions differ from its pin. */
export interface Drift {
  readonly added: readonly string[];
  readonly changed: readonly string[];
  readonly removed: readonly string[];
  readonly instructionsChanged: boolean;
  /** A heading for each change, then its `- ` and `+ ` lines, escaped for a terminal. Empty if there is none. */
  readonly lines: readonly string[];
}

/** As it will be read back from a file. */
function withoutName({ name: _, ...rest }: Named): object {
  return JSON.parse(JSON.stringify(rest));
}

/** The pin that records what a server offers now. */
export function pinOf({ instructions, tools = [] }: Offer): Pin {
  return { instructions, tools: Object.fromEntries(tools.map((tool) => [tool.name, withoutName(tool)])) };
}

/** How a tool departs from the pin, if it does. Every field counts, since a model may be shown any. */
export function departure(pin: Pin, tool: Named): "new" | "changed" | undefined {
  const pinned = ownValue(pin.tools, tool.name);
  if (!pinned) return "new";
  return canonicalJson(pinned) === canonicalJson(withoutName(tool)) ? undefined : "changed";
}

/** Compares what a server offers with its pin. */
export function driftFrom(
  pin: Pin,
  { instructions, tools = [] }: Offer,
  { ignoresMissing = false } = {},
): Drift {
  const those = (kind: "new" | "changed") => tools.filter((tool) => departure(pin, tool) === kind);
  const [added, changed] = [those("new"), those("changed")];
  const listed = new Set(tools.map(({ name }) => name));
  const removed = Object.keys(pin.tools).filter((name) => !ignoresMissing && !listed.has(name));
  const instructionsChanged = (pin.instructions || "") !== (instructions || "");
  const lines = [
    ...(instructionsChanged ? [["Changed instructions"], diff(pin.instructions, instructions)] : []),
    ...changed.flatMap((tool) => [
      [`Changed tool ${tool.name}`],
      diff(pin.tools[tool.name], withoutName(tool)),
    ]),
    ...added.flatMap((tool) => [[`New tool ${tool.name}`], diff(undefined, withoutName(tool))]),
    removed.map((name) => `Removed tool ${name}`),
  ];
  const names = (some: Named[]) => some.map(({ name }) => name);
  return {
    added: names(added),
    changed: names(changed),
    removed,
    instructionsChanged,
    lines: lines.flat().map(printable),
  };
}

function diff(before: unknown, after: unknown): string[] {
  const [old, current] = [new Map(leaves(before, "")), new Map(leaves(after, ""))];
  return [...new Set([...old.keys(), ...current.keys()])].flatMap((path) => {
    const [was = [], is = []] = [old.get(path), current.get(path)];
    let [start, end] = [0, 0];
    const shorter = Math.min(was.length, is.length);
    while (start < shorter && was[start] === is[start]) start++;
    while (start + end < shorter && was.at(-1 - end) === is.at(-1 - end)) end++;
    const marked = (sign: string, lines: string[]) =>
      lines.slice(start, lines.length - end).map((line) => `${sign} ${path && `${path}: `}${line}`);
    return [...marked("-", was), ...marked("+", is)];
  });
}

/** Each value by its path, as lines. Text is quoted, so that no two values look alike. */
function leaves(value: unknown, path: string): [path: string, lines: string[]][] {
  if (value === undefined) return [];
  if (typeof value === "string") return [[path, value.split("\n").map((line) => JSON.stringify(line))]];
  if (!isRecord(value) || Object.keys(value).length === 0) return [[path, [canonicalJson(value)]]];
  return Object.entries(value).flatMap(([key, item]) =>
    leaves(item, /^[\w$-]+$/.test(key) ? `${path && `${path}.`}${key}` : `${path}[${JSON.stringify(key)}]`),
  );
}
