import { YardError } from "@mcpyard/core";
import { type JSONVisitor, type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";

export const MAX_DEPTH = 64;

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

const CAUSES: Record<string, string> = {
  CloseBraceExpected: 'a closing "}" is missing',
  CloseBracketExpected: 'a closing "]" is missing',
  ColonExpected: 'a ":" is missing after the key',
  CommaExpected: "a comma is missing before this",
  EndOfFileExpected: "there is more text after the end of the JSON; check the braces",
  InvalidEscapeCharacter: "a backslash must be doubled, as in C:\\\\Users",
  InvalidUnicode: "a backslash must be doubled, as in C:\\\\users",
  InvalidCharacter: "a string holds a raw tab or other control character",
  InvalidNumberFormat: "this is not a valid number",
  PropertyNameExpected: "a key in double quotes is expected",
  UnexpectedEndOfComment: "a comment is never closed",
  UnexpectedEndOfString: "a string is not closed on its line",
  ValueExpected: "a value is missing",
};

/** A syntax error. The message never quotes the file, which may hold secrets. */
export class ConfigSyntaxError extends YardError {
  constructor(
    readonly source: string,
    readonly line: number,
    readonly reason: string,
  ) {
    super("CONFIG_SYNTAX", `${source}:${line}: ${reason}`, { hint: "Fix the file; it was left as it is." });
  }
}

/** Finds the 1-based line of an offset. */
export function lineFinder(text: string): (offset: number) => number {
  let starts: number[] | undefined;
  return (offset) => {
    starts ??= [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (found) => found.index + found[0].length)];
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  };
}

/** What `scanJsonc` reports, in file order. */
export interface JsonReader {
  open?(container: Record<string, unknown> | unknown[], offset: number): void;
  close?(): void;
  key?(name: string, offset: number): void;
  literal?(value: unknown, offset: number, length: number): void;
}

/** Walks JSON with comments. It stops at the first fault, before depth can exhaust the stack or junk the heap. */
export function scanJsonc(text: string, source: string, reader: JsonReader = {}): void {
  const fail = (offset: number, reason: string): never => {
    throw new ConfigSyntaxError(source, lineFinder(text)(offset), reason);
  };
  let depth = 0;
  function open(container: Record<string, unknown> | unknown[], offset: number): void {
    if (++depth > MAX_DEPTH) fail(offset, `nested deeper than the limit of ${MAX_DEPTH} levels`);
    reader.open?.(container, offset);
  }
  function close(): void {
    depth--;
    reader.close?.();
  }
  const visitor: JSONVisitor = {
    onObjectBegin: (offset) => open({}, offset),
    onArrayBegin: (offset) => open([], offset),
    onObjectEnd: close,
    onArrayEnd: close,
    onObjectProperty: reader.key,
    onLiteralValue: reader.literal,
    onError: (error, offset) =>
      fail(offset, CAUSES[printParseErrorCode(error)] ?? describeSymbol(text.charAt(offset))),
  };
  visit(withoutMark(text), visitor, OPTIONS);
}

/** The syntax tree, or `undefined` for a file with nothing in it. */
export function parseJsonc(text: string, source: string): Node | undefined {
  scanJsonc(text, source);
  return parseTree(withoutMark(text), undefined, OPTIONS);
}

/** A space in place of the byte-order mark keeps every offset. */
function withoutMark(text: string): string {
  return text.replace(/^\ufeff/, " ");
}

function describeSymbol(character: string): string {
  if (character === "#") return 'a "#" comment is not JSON; start comments with //';
  if (/['“”‘’]/.test(character)) return 'strings need straight double quotes (")';
  if (/\s/.test(character)) return "a non-breaking or other special space; replace it with a plain one";
  if (character === "`") return "a Markdown code fence is not JSON; remove it";
  if (character === "<") return "this is not JSON; is it a placeholder or an unresolved merge conflict?";
  return "this is not JSON; keys and text need double quotes";
}

/** The members of an object node, in file order, repeats included. */
export function membersOf(node: Node | undefined): { key: string; property: Node; value: Node }[] {
  if (node?.type !== "object") return [];
  return (node.children ?? []).map((property) => {
    const [key, value] = property.children as [Node, Node];
    return { key: key.value, property, value };
  });
}
