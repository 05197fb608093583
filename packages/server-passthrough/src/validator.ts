// The SDK's validator collects every error, so a long list of wrong items would fill the heap. It also prints.
import { errorMessage, withPlainNumbers } from "@mcpyard/core";
import { Ajv } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { type CheckedTool, invalidTool } from "./definition.js";

const DIALECTS = [
  { name: /\/draft\/2020-12\/schema#?$/, Engine: Ajv2020 },
  { name: /\/draft\/2019-09\/schema#?$/, Engine: Ajv2019 },
  { name: /\/draft-0[67]\/schema#?$/, Engine: Ajv },
];

/** The first thing that is wrong with a call's arguments, if any is. */
export type Validator = (args: unknown) => string | undefined;

/** Returns what compiles a tool's schema, or throws `TOOL_INVALID`. The tools share their engines. */
export function schemaCompiler(): (tool: CheckedTool) => Validator {
  const engines = new Map<unknown, Ajv>();
  return (tool) => {
    const { $schema = "/draft/2020-12/schema", $id, $async } = tool.inputSchema;
    const dialect = DIALECTS.find(({ name }) => name.test(`${$schema}`));
    if (!dialect)
      throw invalidTool(tool, "inputSchema: $schema must be 2020-12, 2019-09, draft-07 or draft-06");
    // Its validator would return a promise, which reads as a pass.
    if ($async) throw invalidTool(tool, "inputSchema: $async is not supported");
    // An engine refuses a second schema with the same `$id`.
    const key = $id ? tool : dialect;
    const engine =
      engines.get(key) ??
      formats.default(new dialect.Engine({ strict: false, validateSchema: false, logger: false }));
    engines.set(key, engine);
    try {
      const validate = engine.compile(withPlainNumbers(tool.inputSchema));
      return (args) => (validate(withPlainNumbers(args)) ? undefined : engine.errorsText(validate.errors));
    } catch (error) {
      throw invalidTool(tool, `inputSchema: ${errorMessage(error)}`);
    }
  };
}
