// An entry as the very characters that stand in a client's file, so that it can be put back as it was.

import { YardError } from "@mcpyard/core";
import { type Node, visit } from "jsonc-parser";
import type { JsonPath } from "../jsonc/document.js";
import { layoutOf } from "../jsonc/edit.js";
import { membersOf, parseJsonc } from "../jsonc/parse.js";
import type { Draft } from "./format.js";
import { type ClientName, FORMATS } from "./formats/index.js";
import type { EntrySpans } from "./spans.js";
import { tomlSpans } from "./toml-spans.js";

export interface EntryTexts {
  /** The entry's characters. Throws `CONFIG_SHAPE` if it has none of its own. */
  piecesOf(path: JsonPath): string[];
  /**
   * The file with each of these entries given a new value, or earlier pieces. No other character changes.
   * The comments within an entry go with it, unless `keepsComments`.
   */
  replace(
    edits: readonly ({ path: JsonPath } & (
      | { entry: Draft; keepsComments?: boolean }
      | { pieces: readonly string[] }
    ))[],
  ): string;
}

/** `text` must parse. */
export function entryTexts(client: ClientName, text: string, file: string): EntryTexts {
  const { newline } = layoutOf(text);
  const find =
    FORMATS[client].language === "toml" ? tomlSpans(text, newline) : jsonSpans(text, file, newline);
  function spansOf(path: JsonPath): EntrySpans {
    const found = find(path);
    if (found) return found;
    throw new YardError(
      "CONFIG_SHAPE",
      `${file}: "${path.at(-1)}" is part of one inline table of all servers`,
      {
        hint: "Give each server a table of its own.",
      },
    );
  }
  return {
    piecesOf: (path) => spansOf(path).spans.map(({ start, end }) => text.slice(start, end)),
    replace(edits) {
      const changes = edits.flatMap((edit) => {
        const { spans, write, update, restore } = spansOf(edit.path);
        const texts =
          "entry" in edit ? (edit.keepsComments ? update : write)(edit.entry) : restore(edit.pieces);
        return spans.map((span, index) => ({ ...span, fresh: texts[index] ?? "" }));
      });
      let [result, copied] = ["", 0];
      for (const { start, end, fresh } of changes.sort((a, b) => a.start - b.start)) {
        result += text.slice(copied, start) + fresh;
        copied = end;
      }
      return result + text.slice(copied);
    },
  };
}

function jsonSpans(text: string, file: string, newline: string): (path: JsonPath) => EntrySpans | undefined {
  const root = parseJsonc(text, file);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  return (path) => {
    // An entry that is given twice, alike, is replaced both times.
    const nodes = path.reduce<(Node | undefined)[]>(
      (parents, key) =>
        parents.flatMap(membersOf).flatMap((member) => (member.key === key ? member.value : [])),
      [root],
    ) as Node[];
    const indentAt = (offset: number) =>
      /^[ \t]*/.exec(text.slice(text.lastIndexOf(newline.slice(-1), offset) + 1, offset))?.[0];
    function written({ offset }: Node, entry: Draft, comments: string[]): string {
      const [open, ...lines] = JSON.stringify(entry, null, step).split("\n");
      return [open, ...comments.map((comment) => step + comment), ...lines].join(newline + indentAt(offset));
    }
    if (nodes.length === 0) return undefined;
    return {
      spans: nodes.map(({ offset, length }) => ({ start: offset, end: offset + length })),
      write: (entry) => nodes.map((node) => written(node, entry, [])),
      update: (entry) =>
        nodes.map((node) =>
          written(node, entry, commentsIn(text.slice(node.offset, node.offset + node.length))),
        ),
      restore: (pieces) => nodes.map((_, index) => pieces[index] ?? (pieces[0] as string)),
    };
  };
}

function commentsIn(json: string): string[] {
  const comments: string[] = [];
  visit(json, { onComment: (offset, length) => void comments.push(json.slice(offset, offset + length)) });
  return comments;
}
