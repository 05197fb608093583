import { setOwn } from "./json.js";

/** Environment variables, as in `process.env`. */
export type Env = Readonly<Record<string, string | undefined>>;

/**
 * One environment from several, of which the last wins, and in which `undefined` unsets. On Windows `Path` and
 * `PATH` are one variable, in the result too, where a plain copy of `process.env` would tell them apart.
 */
export function mergeEnv(...layers: (Env | undefined)[]): Record<string, string> {
  const merged: Record<string, string> = process.platform === "win32" ? inAnyCase() : {};
  for (const layer of layers) {
    for (const name of Object.keys(layer ?? {})) {
      const value = layer?.[name];
      if (value === undefined) delete merged[name];
      else setOwn(merged, name, value);
    }
  }
  return merged;
}

/** An object in which a name keeps its first spelling, and is found by any. */
function inAnyCase(): Record<string, string> {
  const spellings = new Map<string, string>();
  const stored = (key: string | symbol) =>
    (typeof key === "string" && spellings.get(key.toUpperCase())) || key;
  return new Proxy<Record<string, string>>(
    {},
    {
      get: (target, key) => Reflect.get(target, stored(key)),
      has: (target, key) => stored(key) in target,
      getOwnPropertyDescriptor: (target, key) => Reflect.getOwnPropertyDescriptor(target, stored(key)),
      deleteProperty: (target, key) => Reflect.deleteProperty(target, stored(key)),
      defineProperty(target, key, descriptor) {
        if (typeof key === "string") spellings.set(key.toUpperCase(), stored(key) as string);
        return Reflect.defineProperty(target, stored(key), descriptor);
      },
    },
  );
}
