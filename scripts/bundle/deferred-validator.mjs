// Stands in for the SDK's default JSON Schema validator in the bundled CLI. It is the same validator,
// loaded when a schema is first checked, which most runs never do.
class DeferredValidator {
  #real;

  getValidator(schema) {
    this.#real ??= new (require("./validator.cjs").AjvJsonSchemaValidator)();
    return this.#real.getValidator(schema);
  }
}

// The name under which the SDK's build imports it. If that changes, bundling fails.
export { DeferredValidator as n };
