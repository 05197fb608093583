// Stands in for zod inside the MCP SDK, in the bundled CLI only. The SDK builds about 1,900 schemas before
// its first answer and uses a quarter of them. Here each is a stub, which inherits from the real schema
// from the moment that anything is read of it.
import * as zod from "zod/v4";

export * from "zod/v4";

const MAKE = Symbol();

function build(stub) {
  if (Object.getPrototypeOf(stub) === unbuilt) Object.setPrototypeOf(stub, stub[MAKE]());
  return Object.getPrototypeOf(stub);
}

const unbuilt = Object.create(
  new Proxy({}, { get: (_, key, stub) => build(stub)[key], has: (_, key) => key in zod.unknown() }),
);

function defer(make) {
  const stub = Object.create(unbuilt);
  stub[MAKE] = make;
  return stub;
}

// Any other method works too, but builds its schema at once.
const CHAINED =
  "array catch catchall check default describe extend int loose max merge meta min nullable omit optional or overwrite partial pick refine regex strict superRefine transform";
for (const method of CHAINED.split(" ")) {
  unbuilt[method] = function (...args) {
    return defer(() => build(this)[method](...args));
  };
}

const deferred =
  (make) =>
  (...args) =>
    defer(() => make(...args));

export const array = deferred(zod.array);
export const boolean = deferred(zod.boolean);
export const discriminatedUnion = deferred(zod.discriminatedUnion);
export const intersection = deferred(zod.intersection);
export const literal = deferred(zod.literal);
export const looseObject = deferred(zod.looseObject);
export const number = deferred(zod.number);
export const object = deferred(zod.object);
export const optional = deferred(zod.optional);
export const preprocess = deferred(zod.preprocess);
export const record = deferred(zod.record);
export const string = deferred(zod.string);
export const union = deferred(zod.union);
export const unknown = deferred(zod.unknown);
export const url = deferred(zod.url);
const enumeration = deferred(zod.enum);

export { enumeration as enum };
