import * as z from "zod/mini";

/** An optional key with its description. Registered, since a `describe` check makes two more schemas at every start. */
export function described<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  const optional = z.optional(schema);
  z.globalRegistry.add(optional, { description });
  return optional;
}
