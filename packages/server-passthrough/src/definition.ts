import { isRecord, printable, YardError } from "@mcpyard/core";
import * as z from "zod/v4";

/** Headers that belong to one connection or one body, and so cannot be copied to another request. */
const TRANSPORT_HEADER = /^(connection|content-length|expect|host|keep-alive|te|transfer-encoding|upgrade)$/i;

const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "not a valid header name")
  .refine((name) => !TRANSPORT_HEADER.test(name), "this header is set by the connection");

const toolSchema = z.strictObject({
  name: z.string().regex(/^[\w.-]{1,128}$/, "use up to 128 letters, digits, _, - and ."),
  description: z.string().optional(),
  inputSchema: z.looseObject({ type: z.literal("object") }),
  url: z.string(),
  method: z
    .string()
    .toUpperCase()
    .pipe(z.enum(["GET", "POST", "PUT", "PATCH", "DELETE"]))
    .default("POST"),
  // Not copied, since the object itself remembers how its numbers were written.
  body: z.custom<Record<string, unknown>>(isRecord, "expected an object").default({}),
  headers: z.record(headerName, z.string()).default({}),
  forwardHeaders: z.array(headerName).default([]),
});

/** A tool that is one HTTP request. */
export type PassthroughTool = z.input<typeof toolSchema>;

export type CheckedTool = z.output<typeof toolSchema>;

export function invalidTool(tool: unknown, problem: string): YardError {
  const name = isRecord(tool) && typeof tool.name === "string" ? `Tool "${printable(tool.name)}"` : "A tool";
  return new YardError("TOOL_INVALID", `${name} is not valid: ${problem}`);
}

export function checkTool(tool: unknown): CheckedTool {
  const parsed = toolSchema.safeParse(tool);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [path.join("."), message].filter(Boolean));
  throw invalidTool(tool, problems.map((parts) => parts.join(": ")).join("; "));
}
