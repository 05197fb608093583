import * as z from "zod/mini";
import { defineTool, errorResult, structuredResult } from "./tool.js";

const sum = {
  name: "add",
  input: z.object({ a: z.number() }),
  output: z.object({
    sum: z.number(),
    sign: z.optional(z.enum(["+", "-"])),
    of: z.optional(z.array(z.number())),
  }),
};

defineTool({ ...sum, run: ({ a }) => structuredResult({ sum: a, sign: "+", of: [a] }) });
defineTool({
  ...sum,
  run: async ({ a }) => (a < 0 ? errorResult("Negative") : structuredResult({ sum: a })),
});
defineTool({
  ...sum,
  run: () => ({ content: [{ type: "text", text: "1" }], structuredContent: { sum: 1 } }),
});
defineTool({ ...sum, run: () => ({ content: [], isError: true }) });
defineTool({ name: "plain", input: sum.input, run: () => ({ content: [{ type: "text", text: "1" }] }) });

// @ts-expect-error: a wrong key
defineTool({ ...sum, run: ({ a }) => structuredResult({ total: a }) });
// @ts-expect-error: a wrong type
defineTool({ ...sum, run: async () => structuredResult({ sum: "1" }) });
// @ts-expect-error: clients refuse a result without the structure that its tool declares
defineTool({ ...sum, run: () => ({ content: [] }) });
