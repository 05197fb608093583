import { isRecord, YardError } from "@mcpyard/core";
import { parse, type ScalarTag } from "yaml";

export interface Document {
  metadata: Record<string, unknown>;
  body: string;
  /** Why the front matter may not have been read as its author meant. */
  warning?: string;
}

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(?:---|\.\.\.)[ \t]*(?:\n|$)/m;
const KEY = /^([\p{L}\d_][\p{L}\d_.-]*)[ \t]*:/u;

/** Valid YAML, but in "Fixes issue #12" nobody means a comment. */
const CUT_SHORT = /^(description|title|argument-hint):[ \t]+([^\s"'|>#[{].*[ \t]#[^\s#].*)/gm;

/** In characters. The parser takes hundreds of times its input in memory, and compares every pair of keys. */
const MAX_FRONT_MATTER = 65_536;

/** What a number would change, such as the version 1.10 or the name 007, stays the text that was written. */
const NUMBER: ScalarTag = {
  tag: "tag:yaml.org,2002:float",
  default: true,
  test: /^-?\d+(\.\d+)?$/,
  resolve: (text) => (`${Number(text)}` === text ? Number(text) : text),
};

/** Splits Markdown into front matter and body, whatever its byte-order mark and line ends. */
export function parseDocument(source: string): Document {
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const opening = OPENING.exec(text);
  if (!opening) return { metadata: {}, body: text };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new YardError("FRONT_MATTER_INVALID", 'the front matter has no closing "---" line');
  const yaml = rest.slice(0, closing.index);
  if (yaml.length > MAX_FRONT_MATTER) {
    throw new YardError(
      "LIMIT_EXCEEDED",
      `the front matter is over the limit of ${MAX_FRONT_MATTER} characters`,
    );
  }
  const body = rest.slice(closing.index + closing[0].length).replace(/^(?:[ \t]*\n)+/, "");
  if (!yaml && KEY.test(body) && CLOSING.test(body)) {
    throw new YardError("FRONT_MATTER_INVALID", 'the front matter opens with two "---" lines');
  }
  const metadata = parseMapping(yaml);
  if (!metadata) return { ...parseKeyByKey(yaml), body };
  for (const [, key = "", line = ""] of yaml.matchAll(CUT_SHORT)) metadata[key] = line.trim();
  return { metadata, body };
}

function parseMapping(yaml: string): Record<string, unknown> | undefined {
  try {
    const parsed = parse(yaml, {
      logLevel: "error",
      prettyErrors: false,
      schema: "failsafe",
      customTags: ["null", "bool", NUMBER],
    });
    // Through JSON, because an alias can make a value contain itself.
    const value: unknown = JSON.parse(JSON.stringify(parsed ?? {}));
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Each key that is valid YAML alone keeps its value. Any other keeps its text, so that none is lost. */
function parseKeyByKey(yaml: string): Omit<Document, "body"> {
  const blocks: string[] = [];
  for (const line of yaml.split("\n")) {
    if (KEY.test(line)) blocks.push(line);
    else if (blocks.length > 0) blocks[blocks.length - 1] += `\n${line}`;
    else if (!/^\s*(#|$)/.test(line)) {
      throw new YardError("FRONT_MATTER_INVALID", 'the front matter does not start with "key: value"');
    }
  }
  const values = new Map<string, unknown>();
  const asText: string[] = [];
  for (const block of blocks) {
    const [head = "", key = ""] = KEY.exec(block) ?? [];
    if (values.has(key)) throw new YardError("FRONT_MATTER_INVALID", `the front matter has "${key}" twice`);
    // YAML needs plain spaces in indentation and after the colon, where people also type tabs or paste others.
    const value = block.slice(head.length).replace(/^[^\S\n]+/gm, (gap) => " ".repeat(gap.length));
    const parsed = parseMapping(`value: ${value}`);
    const isValid = parsed && Object.keys(parsed).length === 1;
    if (!isValid) asText.push(key);
    const lines = value.split("\n").map((line) => line.trim());
    values.set(
      key,
      isValid ? parsed.value : lines.filter((line) => line && !line.startsWith("# ")).join(" "),
    );
  }
  const detail = asText.length > 0 ? `; taken as plain text: ${asText.join(", ")}` : "";
  return { metadata: Object.fromEntries(values), warning: `the front matter is not valid YAML${detail}` };
}

/** The front matter's description, else the body's first line. */
export function describe({ metadata, body }: Document): string {
  return textOf(metadata.description) ?? /[^\s#][^\n]{0,199}/.exec(body)?.[0].trim() ?? "";
}

export function textOf(value: unknown): string | undefined {
  return (typeof value === "string" || typeof value === "number" ? `${value}`.trim() : "") || undefined;
}
