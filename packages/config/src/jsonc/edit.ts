import { canonicalJson, isRecord, YardError } from "@mcpyard/core";
import { createScanner, getNodeValue, type Node } from "jsonc-parser";
import { membersOf, parseJsonc } from "./parse.js";

// jsonc-parser's own `modify` reformats an edit's neighbours and drops their comments.

/** The keys that lead to a value. A number is the index of an item that a list already has. */
export type EditPath = readonly (string | number)[];

interface Layout {
  newline: string;
  indent: string;
}

/** The line ending and the indent that a text uses. */
export function layoutOf(text: string): Layout {
  return {
    newline: /\r\n?|\n/.exec(text)?.[0] ?? "\n",
    indent: /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ",
  };
}

/** What stands at one step below a node. An item is its own property. */
function childrenAt(node: Node | undefined, step: string | number): { property: Node; value: Node }[] {
  if (typeof step === "string") return membersOf(node).filter(({ key }) => key === step);
  const item = node?.type === "array" ? node.children?.[step] : undefined;
  return item ? [{ property: item, value: item }] : [];
}

function shapeError(source: string, expected: string): YardError {
  return new YardError("CONFIG_SHAPE", `${source}: ${expected} is expected where the change belongs`, {
    hint: "Fix the file; it was left as it is.",
  });
}

/**
 * Sets keys of the object at `path`, creating it if need be. Every other byte stays as it is.
 * `source` names the file in errors.
 */
export function setKeys(
  text: string,
  source: string,
  path: EditPath,
  values: Record<string, unknown>,
): string {
  const layout = layoutOf(text);
  let object = parseJsonc(text, source);
  if (!object) {
    const gap = /^\ufeff?$|[\r\n]$/.test(text) ? "" : layout.newline;
    return setKeys(`${text}${gap}{}${layout.newline}`, source, path, values);
  }
  const wrap = (keys: EditPath) =>
    keys.reduceRight<Record<string, unknown>>((inner, key) => ({ [key]: inner }), values);
  for (const [depth, key] of path.entries()) {
    const child: Node | undefined = childrenAt(object, key).at(-1)?.value;
    if (!child || child.type === "null" || (child.type === "array" && child.children?.length === 0)) {
      return setMembers(text, source, object, wrap(path.slice(depth)), layout);
    }
    object = child;
  }
  return setMembers(text, source, object, values, layout);
}

/** Adds items to the end of the list at `path`. Every other byte stays as it is. */
export function appendItems(text: string, source: string, path: EditPath, items: readonly unknown[]): string {
  const list = path.reduce((node, step) => childrenAt(node, step).at(-1)?.value, parseJsonc(text, source));
  if (list?.type !== "array") throw shapeError(source, "a list");
  const added = items.map((item): Addition => [undefined, item]);
  return added.length > 0 ? append(text, list, added, layoutOf(text)) : text;
}

function setMembers(
  text: string,
  source: string,
  object: Node,
  values: Record<string, unknown>,
  layout: Layout,
) {
  if (object.type !== "object") throw shapeError(source, "an object");
  const members = membersOf(object);
  const present = new Set(members.map(({ key }) => key));
  const added = Object.entries(values).filter(([key]) => !present.has(key));
  // Appending changes only what follows the last member, so the members' offsets stay true.
  const longer = added.length > 0 ? append(text, object, added, layout) : text;
  let [result, copied] = ["", 0];
  for (const { key, property, value } of members) {
    if (!Object.hasOwn(values, key)) continue;
    const before = longer.slice(copied, value.offset);
    const indent = indentAt(before, property.offset - copied);
    result += before + replacement(text, source, value, values[key], indent, layout);
    copied = end(value);
  }
  return result + longer.slice(copied);
}

/** The text for a value in place of `old`, with the comments that were inside it. */
function replacement(
  text: string,
  source: string,
  old: Node,
  value: unknown,
  indent: string,
  layout: Layout,
): string {
  const written = text.slice(old.offset, end(old));
  if (canonicalJson(getNodeValue(old)) === canonicalJson(value)) return written;
  const fresh = format(value, indent, layout);
  const comments = commentsIn(written);
  if (comments.length === 0) return fresh;
  if (old.type === "object" && isRecord(value)) {
    const kept: Record<string, unknown> = JSON.parse(fresh);
    const rest = membersOf(old)
      .filter(({ key }) => !Object.hasOwn(kept, key))
      .reduce((edited, { key }) => removeKey(edited, source, [key]), indent + written);
    return setMembers(rest, source, parseJsonc(rest, source) as Node, kept, layout).slice(indent.length);
  }
  // Items have no names to tell where each comment belongs, so the comments lead the new list.
  const lines = comments.map((comment) => layout.newline + indent + layout.indent + comment).join("");
  const lineBreak = layout.newline + indent;
  if (!Array.isArray(value)) return lines + lineBreak + fresh;
  return `[${lines}${value.length === 0 ? lineBreak : ""}${fresh.slice(1)}`;
}

function commentsIn(text: string): string[] {
  const scanner = createScanner(text);
  const comments = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const start = scanner.getTokenOffset();
    if (text[start] === "/") comments.push(text.slice(start, scanner.getPosition()));
  }
  return comments;
}

/** An object's new member, or with no key a list's new item. */
type Addition = [key: string | undefined, value: unknown];

function append(text: string, object: Node, added: Addition[], layout: Layout): string {
  const last = object.children?.at(-1);
  const close = end(object) - 1;
  const contentEnd = text.slice(0, close).trimEnd().length;
  const outer = indentAt(text, object.offset);
  const ownLine = last && /[\r\n]/.test(text.slice(object.offset, last.offset));
  const inner = ownLine ? indentAt(text, last.offset) : outer + layout.indent;
  const trailingComma = last && commaAfter(text, last) !== undefined;
  const lines = added.map(([key, value]) => {
    const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
    return `${layout.newline}${inner}${label}${format(value, inner, layout)}`;
  });
  const beforeClose = /[\r\n]/.test(text.slice(contentEnd, close)) ? "" : layout.newline + outer;
  const result = splice(
    text,
    contentEnd,
    contentEnd,
    `${lines.join(",")}${trailingComma ? "," : ""}${beforeClose}`,
  );
  return last && !trailingComma ? splice(result, end(last), end(last), ",") : result;
}

/** Removes the item at `path`, or the key each time that it occurs. Comments around it stay. */
export function removeKey(text: string, source: string, path: EditPath): string {
  let parents = [parseJsonc(text, source)];
  let found: ReturnType<typeof childrenAt> = [];
  for (const step of path) {
    found = parents.flatMap((parent) => childrenAt(parent, step));
    parents = found.map(({ value }) => value);
  }
  const [first, repeat] = found;
  const property = first?.property;
  if (!property) return text;

  const ownComma = commaAfter(text, property);
  const previous = ownComma === undefined ? property.parent?.children?.at(-2) : undefined;
  const previousComma = previous && commaAfter(text, previous);
  let result = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1, "");
  const lineStart = lineStartAt(text, property.offset);
  const restOfLine = /^[ \t]*(\r\n?|\n)/.exec(result.slice(end(property)))?.[0];
  const aloneOnItsLines = restOfLine !== undefined && /^[ \t]*$/.test(text.slice(lineStart, property.offset));
  result = aloneOnItsLines
    ? splice(result, lineStart, end(property) + restOfLine.length, "")
    : splice(result, property.offset, end(property), "");
  if (previousComma !== undefined) result = splice(result, previousComma, previousComma + 1, "");
  return repeat && typeof path.at(-1) === "string" ? removeKey(result, source, path) : result;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(end(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function format(value: unknown, indent: string, layout: Layout): string {
  return JSON.stringify(value, null, layout.indent).replaceAll("\n", layout.newline + indent);
}

function lineStartAt(text: string, offset: number): number {
  return Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStartAt(text, offset), offset))?.[0] ?? "";
}

function end(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, from: number, to: number, insert: string): string {
  return text.slice(0, from) + insert + text.slice(to);
}
