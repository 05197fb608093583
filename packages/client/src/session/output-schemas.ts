import { errorMessage } from "@mcpyard/core";
import { Ajv, AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";

/** As lenient as the SDK's own settings, silent, and with no effort spent on code that never runs. */
const COMPILE_ONLY = {
  strict: false,
  validateSchema: false,
  validateFormats: false,
  logger: false,
  messages: false,
  code: { optimize: false },
} as const;

/** Says why a schema does not compile. Clients compile every output schema as they list, with this same validator. */
export function compileChecker(): (schema: object) => string | undefined {
  const validator = new AjvJsonSchemaValidator(new Ajv(COMPILE_ONLY));
  return (schema) => {
    try {
      validator.getValidator(schema);
      return undefined;
    } catch (error) {
      return errorMessage(error);
    }
  };
}
