// Prints docs/errors.md from the list of codes. It needs a build: npm run docs
import { ERROR_CODES } from "@mcpyard/core";

const INTRO = `# Errors

<!-- Made from packages/core/src/error-codes.ts by: npm run docs -->

An expected failure is a \`YardError\`. Branch on its \`code\`, which is one of those below and has the type \`ErrorCode\`.
[Embedding](embedding.md#errors-and-remedies) shows how to offer its remedy.`;

const sections = Object.entries(ERROR_CODES).map(([subject, codes]) => {
  const rows = Object.entries(codes).map(([code, meaning]) => `| \`${code}\` | ${meaning} |`);
  return [`## ${subject}`, "", "| Code | Meaning |", "| --- | --- |", ...rows].join("\n");
});
console.log([INTRO, ...sections].join("\n\n"));
