// The SDK's schemas drop what they do not know. Here they only judge, and the value passes as it came.
import { quietly, withPlainNumbers } from "@mcpyard/core";
import type { StandardSchemaV1, StandardSchemaV1Sync } from "@modelcontextprotocol/client";

type Fields = Record<string, unknown>;

/** Lets any result through `request`. */
export const UNCHECKED: StandardSchemaV1<Fields> = {
  "~standard": { version: 1, vendor: "unchecked", validate: (value) => ({ value: value as Fields }) },
};

/** What is wrong with a value, if anything. An `ExactNumber` counts as a number. */
export function faultIn(value: unknown, schema: StandardSchemaV1Sync): string | undefined {
  const { validate } = schema["~standard"];
  if (!validate(value).issues) return undefined;
  const [issue] = validate(quietly(() => withPlainNumbers(value)) ?? value).issues ?? [];
  return issue && `"${issue.path?.join(".")}" is invalid: ${issue.message}`;
}
