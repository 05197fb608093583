import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { didYouMean, printable, printableLines, shellQuote } from "./index.js";

test("control and bidirectional characters are shown as escapes", () => {
  expect(printable("a\x1b[2K\r\n\u202e\u009bé日本")).toBe("a\\u001b[2K\\r\\n\\u202e\\u009bé日本");
  expect(printableLines("a\r\n\tb\rc")).toBe("a\n\tb\\rc");
});

test("escaping JSON keeps its value", () => {
  const value = { text: "\u202e\u0085\u{e0041}\x1b" };
  expect(JSON.parse(printableLines(JSON.stringify(value, null, 2)))).toEqual(value);
});

test.each(["plain", "", "it's $(here) `too`", "a b\n*"])("a shell reads %j back as it was", (word) => {
  expect(execFileSync("sh", ["-c", `printf %s ${shellQuote(word)}`], { encoding: "utf8" })).toBe(word);
});

test("only a close name is suggested", () => {
  expect(didYouMean("gihtub", ["fs", "github"])).toBe('Did you mean "github"?');
  expect(didYouMean("notion", ["fs", "github"])).toBeUndefined();
});

test("the ranges that are escaped hold every character of Unicode's classes", () => {
  const classes = /[\p{Cc}\p{Zl}\p{Zp}\p{Cs}\p{Bidi_Control}]/u;
  const all = Array.from({ length: 0x110000 }, (_, point) => String.fromCodePoint(point));
  expect(all.filter((one) => classes.test(one) && printable(one) === one)).toEqual([]);
  expect(printable("😀\u2065\u202f")).toBe("😀\u2065\u202f");
});
