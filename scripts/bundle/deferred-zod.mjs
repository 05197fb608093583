// Stands in for zod inside the MCP SDK, where that is bundled. The SDK builds about 1,900 schemas before
// its first answer and uses a quarter of them. Here each is a stub, which builds the real schema when
// anything is first read of it.
import * as zod from "zod/v4";
import { CHECKS } from "./hot-schemas.mjs";

export * from "zod/v4";

/** Stands for `make(...args)`, or with a `base` for its method of that name. */
class Stub {
  #make;
  #args;
  #base;
  #real;

  constructor(make, args, base) {
    this.#make = make;
    this.#args = args;
    this.#base = base;
  }

  static build(stub) {
    stub.#real ??= stub.#base ? Stub.build(stub.#base)[stub.#make](...stub.#args) : stub.#make(...stub.#args);
    return stub.#real;
  }

  /** Keeps a copy of the real schema's property, so that the next read is an ordinary one. */
  static read(stub, key) {
    const real = Stub.build(stub);
    const own = Object.hasOwn(CHECKS, key) ? CHECKS[key](real) : real[key];
    const value = typeof own === "function" ? own.bind(real) : own;
    Object.defineProperty(stub, key, { value, writable: true, configurable: true });
    return value;
  }
}

Object.setPrototypeOf(
  Stub.prototype,
  new Proxy({}, { get: (_, key, stub) => Stub.read(stub, key), has: (_, key) => key in zod.unknown() }),
);

// Any other method works too, but builds its schema at once.
const CHAINED =
  "array catch catchall check default describe extend int loose max merge meta min nullable omit optional or overwrite partial pick refine regex strict superRefine transform";
for (const method of CHAINED.split(" ")) {
  Stub.prototype[method] = function (...args) {
    return new Stub(method, args, this);
  };
}

const deferred =
  (make) =>
  (...args) =>
    new Stub(make, args, undefined);

export const array = deferred(zod.array);
export const boolean = deferred(zod.boolean);
export const discriminatedUnion = deferred(zod.discriminatedUnion);
export const intersection = deferred(zod.intersection);
export const literal = deferred(zod.literal);
// zod would take a getter in the shape for a cycle, and not compile it.
export const looseObject = deferred((shape, ...rest) => zod.looseObject({ ...shape }, ...rest));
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
