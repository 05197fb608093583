import { parseExact } from "@mcpyard/core";
import { expect, test } from "vitest";
import { toAnthropicResult, toModelResult } from "./index.js";

const base64 = (text) => Buffer.from(text, "latin1").toString("base64");
const text = (value) => ({ type: "text", text: value });
const image = (bytes, mimeType = "image/png") => ({ type: "image", data: base64(bytes), mimeType });
const blob = (bytes, mimeType) => ({
  type: "resource",
  resource: { uri: "x://a", blob: base64(bytes), mimeType },
});
const wav = { type: "audio", data: base64("RIFF"), mimeType: "audio/wav" };

test.each([
  ["its JSON", '{ "a": "x", "n": 2 }', { a: "x", n: 2 }, false],
  ["its JSON, escaped", '{"a": "caf\\u00e9\\n"}', { a: "café\n" }, false],
  ["its one value", "line\nline", { content: "line\nline" }, false],
  ["its values in prose", "It is 21.5 in Oslo.", { city: "Oslo", degrees: 21.5 }, false],
  ["a summary", "Found 1 row", { rows: [{ id: "k9" }], count: 1 }, true],
  ["a longer number", "Job 1234 is done", { failures: 2 }, true],
  ["no flag", "Done", { isComplete: false }, true],
  ["a word that the protocol uses", "Done", { format: "text" }, true],
])(
  "beside a text with %s, the structure is added only if it is news",
  (_, shown, structuredContent, isAdded) => {
    expect(toModelResult({ content: [text(shown)], structuredContent }).text).toBe(
      isAdded ? `${shown}\n${JSON.stringify(structuredContent)}` : shown,
    );
  },
);

test("a structure keeps its digits, may be empty, and does not repeat an image as text", () => {
  const id = '{"id":9007199254740993}';
  expect(toModelResult({ content: [], structuredContent: parseExact(id) }).text).toBe(id);
  expect(toModelResult({ content: [text("")], structuredContent: { rows: [] } }).text).toBe('{"rows":[]}');
  const content = [image("\x89PNG")];
  expect(toModelResult({ content, structuredContent: { content } }).parts).toMatchObject([{ type: "image" }]);
});

test.each([
  ["SVG", image("<svg/>", "image/svg+xml"), "<svg/>"],
  ["a text file's bytes", blob("a,b", "text/csv; charset=utf-8"), "[Resource x://a]\na,b"],
  [
    "a PNG that is none",
    image("<html>"),
    "[Left out: application/octet-stream of 6 bytes, which cannot be shown here]",
  ],
  ["a bitmap", image("BM", "image/bmp"), "[Left out: image/bmp of 2 bytes, which cannot be shown here]"],
  ["half of an emoji", text("a\ud83d"), "a\ufffd"],
])("%s becomes text that an API takes", (_, block, expected) => {
  expect(toModelResult({ content: [block] }).text).toBe(expected);
});

test("an image passes up to 5 MiB of base64", () => {
  const ofSize = (bytes) => toModelResult({ content: [image("\x89PNG".padEnd(bytes))] }).parts[0];
  expect(ofSize(3_932_160).data).toHaveLength(5 * 2 ** 20);
  expect(ofSize(3_932_161).text).toContain("too large");
});

test("`accepts` widens and narrows what passes, within what an API has", () => {
  const content = [wav, image("GIF89a")];
  const typesFor = (accepts) => toModelResult({ content }, { accepts }).parts.map(({ type }) => type);
  expect([["audio/*", "image/*"], undefined, []].map(typesFor)).toEqual([
    ["file", "image"],
    ["text", "image"],
    ["text"],
  ]);
  expect(toAnthropicResult({ content }, { accepts: ["*"] })).toMatchObject({
    content: [{ type: "text" }, { type: "image", source: { media_type: "image/gif" } }],
    is_error: false,
  });
});

test("an error says so once, and is never blank", () => {
  const shown = (content) => toAnthropicResult({ content, isError: true });
  expect(shown([text("error: gone")])).toEqual({ content: [text("Error: gone")], is_error: true });
  expect(shown([]).content).toEqual([text("Error: The tool failed and gave no reason.")]);
});
