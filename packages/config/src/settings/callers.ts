import { onFirstUse } from "@mcpyard/core";
import * as z from "zod/mini";
import { serverPolicySchema } from "./policy.js";

// Each `error` finishes the sentence `"<key>" must be …`.
const WITH_KIND = '"token:NAME", "oauth:SUBJECT" or "host:NAME"';

/** Callers share each server's process, so what confines or feeds that cannot differ between them. */
const rules = () => z.pick(serverPolicySchema(), { tools: true, except: true });

const callerSchema = () =>
  z.strictObject(
    {
      policy: z
        .optional(z.record(z.string(), rules(), { error: "an object with a key for each server" }))
        .check(z.describe("Rules for these callers. They can only tighten the others.")),
      // A bare name here would also free its namesake of another kind.
      except: z
        .optional(
          z.array(z.string({ error: WITH_KIND }).check(z.regex(/^(token|oauth|host):./, WITH_KIND)), {
            error: `a list of ${WITH_KIND}`,
          }),
        )
        .check(z.describe("Callers whom these rules do not cover, as token:NAME or oauth:SUBJECT.")),
    },
    { error: 'an object with "policy"' },
  );

/** The user config's `callers`. */
export const callersSchema = onFirstUse(() =>
  z
    .record(z.string(), callerSchema(), { error: "an object with a key for each caller" })
    .check(z.describe("Rules for a gateway's callers, by a token's name, an OAuth subject or a pattern.")),
);

/** Rules for each caller's name or pattern. */
export type Callers = z.infer<ReturnType<typeof callersSchema>>;
