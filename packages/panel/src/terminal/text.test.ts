import { printable } from "@mcpyard/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fit, span, widthOf, wrap } from "./text.js";

const text = fc.string({
  unit: fc.constantFrom(..."ab  é漢😀\u0301\u200d\x1b\u202e", "\ud83d"),
  maxLength: 200,
  size: "max",
});
const width = fc.integer({ min: 4, max: 60 });

test("wrapping loses no character and passes no edge", () => {
  fc.assert(
    fc.property(text, width, (whole, columns) => {
      const rows = wrap(whole, columns);
      expect(rows.map(([part]) => part.text).join("")).toBe(printable(whole));
      expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(columns);
    }),
  );
});

test("a line that is cut fits, and says that it was cut", () => {
  fc.assert(
    fc.property(text, text, width, (first, second, columns) => {
      const line = [span(first), span(second, "bold")];
      const fitted = fit(line, columns);
      expect(widthOf(fitted)).toBeLessThanOrEqual(columns);
      expect(fitted.at(-1).text.endsWith("…")).toBe(widthOf(line) > columns);
    }),
  );
});
