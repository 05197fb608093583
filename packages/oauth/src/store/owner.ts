import * as z from "zod/mini";

export const ownerSchema = z.object({ name: z.string(), scope: z.string(), project: z.optional(z.string()) });

/** A configuration entry that uses stored credentials. */
export type Owner = z.infer<typeof ownerSchema>;
