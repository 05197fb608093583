// A call checks about ten schemas, and some only to learn that they do not match. Compiling one costs as
// much as a hundred checks, so that is left to those which have been used as often.
import { validate } from "zod/v4/core";

const USES_BEFORE_COMPILING = 100;

/** The result of a `safeParse` that failed. Most callers never ask why. */
class Failure {
  success = false;
  #explain;

  constructor(explain) {
    this.#explain = explain;
  }

  get error() {
    return this.#explain().error;
  }
}

function onceHot(schema, plain, makeCompiled) {
  let uses = 0;
  let check = (value) => {
    if (++uses === USES_BEFORE_COMPILING)
      import("./compile-schema.mjs").then(
        ({ compile }) => {
          check = makeCompiled(compile(schema));
        },
        () => {},
      );
    return plain(value);
  };
  return (value, options) => (options === undefined ? check(value) : plain(value, options));
}

/** The members by which a schema is checked, each made from the real schema. */
export const CHECKS = {
  parse: (schema) =>
    onceHot(schema, schema.parse.bind(schema), (compiled) => (value) => compiled.parse(value)),
  safeParse: (schema) =>
    onceHot(
      schema,
      schema.safeParse.bind(schema),
      (compiled) => (value) =>
        validate(compiled, value) ? compiled.safeParse(value) : new Failure(() => schema.safeParse(value)),
    ),
  "~standard": (schema) =>
    Object.create(schema["~standard"], {
      validate: {
        value: onceHot(schema, schema["~standard"].validate, (compiled) => compiled["~standard"].validate),
      },
    }),
};
