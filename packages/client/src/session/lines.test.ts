import fc from "fast-check";
import { expect, test } from "vitest";
import { messageLines } from "./lines.js";

const MAX_BYTES = 600;

/** An answer whose content may look like another's id. */
const answer = fc.record({
  id: fc.nat(),
  isIdLast: fc.boolean(),
  parts: fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.constant({ id: 1 })), {
    maxLength: 60,
    size: "max",
  }),
});

test("however the bytes are cut, each line arrives whole or its own request is failed", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 900 }), { minLength: 1 });
  const property = fc.property(fc.array(answer), sizes, (answers, cuts) => {
    const lines = answers.map(({ id, isIdLast, parts }) => {
      const message = isIdLast ? { result: { parts }, id } : { id, result: { parts } };
      return `${JSON.stringify({ jsonrpc: "2.0", ...message })}\r\n`;
    });
    const got = [];
    const reader = messageLines(MAX_BYTES, {
      onLine: (line) => got.push(line.toString()),
      onTooLarge: (id) => got.push(id),
    });
    const bytes = Buffer.from(lines.join(""));
    for (let at = 0, turn = 0; at < bytes.length; at += cuts[turn++ % cuts.length])
      reader.push(bytes.subarray(at, at + cuts[turn % cuts.length]));
    expect(got).toEqual(
      lines.map((line, at) => (Buffer.byteLength(line) > MAX_BYTES ? answers[at].id : line)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
