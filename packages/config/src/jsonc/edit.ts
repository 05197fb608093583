import { canonicalJson, isRecord, YardError } from "@mcpyard/core";
import { createScanner, getNodeValue, type Node } from "jsonc-parser";
import type { JsonPath } from "./document.js";
import { membersOf, parseJsonc } from "./parse.js";

// jsonc-parser's own `modify` reformats an edit's neighbours and drops their comments.

interface Layout {
  newline: string;
  indent: string;
}

/**
 * Sets keys of the object at `path`, creating it if need be. Every other byte stays as it is.
 * `source` names the file in errors.
 */
export function setKeys(
  text: string,
  source: string,
  path: JsonPath,
  values: Record<string, unknown>,
): string {
  const layout = {
    newline: /\r\n?|\n/.exec(text)?.[0] ?? "\n",
    indent: /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ",
  };
  let object = parseJsonc(text, source);
  if (!object) {
    const gap = /^\ufeff?$|[\r\n]$/.test(text) ? "" : layout.newline;
    return setKeys(`${text}${gap}{}${layout.newline}`, source, path, values);
  }
  const wrap = (keys: JsonPath) => keys.reduceRight((inner, key) => ({ [key]: inner }), values);
  for (const [depth, key] of path.entries()) {
    const child: Node | undefined = membersOf(object).findLast((member) => member.key === key)?.value;
    if (!child || child.type === "null" || (child.type === "array" && child.children?.length === 0)) {
      return setMembers(text, source, object, wrap(path.slice(depth)), layout);
    }
    object = child;
  }
  return setMembers(text, source, object, values, layout);
}

function setMembers(
  text: string,
  source: string,
  object: Node,
  values: Record<string, unknown>,
  layout: Layout,
) {
  if (object.type !== "object") {
    throw new YardError("CONFIG_SHAPE", `${source}: an object is expected where the change belongs`, {
      hint: "Fix the file; it was left as it is.",
    });
  }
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

function append(text: string, object: Node, added: [string, unknown][], layout: Layout): string {
  const last = object.children?.at(-1);
  const close = end(object) - 1;
  const contentEnd = text.slice(0, close).trimEnd().length;
  const outer = indentAt(text, object.offset);
  const ownLine = last && /[\r\n]/.test(text.slice(object.offset, last.offset));
  const inner = ownLine ? indentAt(text, last.offset) : outer + layout.indent;
  const trailingComma = last && commaAfter(text, last) !== undefined;
  const lines = added.map(
    ([key, value]) => `${layout.newline}${inner}${JSON.stringify(key)}: ${format(value, inner, layout)}`,
  );
  const beforeClose = /[\r\n]/.test(text.slice(contentEnd, close)) ? "" : layout.newline + outer;
  const result = splice(
    text,
    contentEnd,
    contentEnd,
    `${lines.join(",")}${trailingComma ? "," : ""}${beforeClose}`,
  );
  return last && !trailingComma ? splice(result, end(last), end(last), ",") : result;
}

/** Removes the key at `path`, each time it occurs. Comments around it stay. */
export function removeKey(text: string, source: string, path: JsonPath): string {
  let parents = [parseJsonc(text, source)];
  for (const key of path.slice(0, -1)) {
    parents = parents.flatMap(membersOf).flatMap((member) => (member.key === key ? member.value : []));
  }
  const [first, repeat] = parents.flatMap(membersOf).filter(({ key }) => key === path.at(-1));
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
  return repeat ? removeKey(result, source, path) : result;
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
