import { choiceSchema } from "@mcpyard/config/settings";
import * as z from "zod/mini";

const described = <T extends z.ZodMiniType>(schema: T, text: string) => schema.check(z.describe(text));
const optional = <T extends z.ZodMiniType>(schema: T, text: string) => described(z.optional(schema), text);
const withDefault = <T extends z.ZodMiniType>(
  schema: T,
  value: z.util.NoUndefined<z.output<T>>,
  text: string,
) => described(z._default(schema, value), text);

const DAY_SECONDS = 86_400;

const session = described(z.string(), "The id that spawn returned");

const waiting = (until: string) => ({
  wait: withDefault(z.boolean(), false, `Wait until ${until}`),
  timeout_seconds: withDefault(
    z.number().check(z.gte(0), z.lte(DAY_SECONDS)),
    45,
    "How long to wait. The agent keeps running afterwards",
  ),
});

const message = {
  prompt: optional(z.string(), "What to tell the agent"),
  file: optional(z.string(), "Instead of prompt: a file that holds it, inside the profile's folder"),
  mode: optional(choiceSchema, "The profile's mode, or one of its otherModes"),
};

export const noInput = z.strictObject({});

export const sessionInput = z.strictObject({ session });

export const spawnInput = z.strictObject({
  profile: described(z.string(), "An id from list_profiles"),
  ...message,
  cwd: optional(z.string(), "Where to work, inside the profile's folder"),
  model: optional(choiceSchema, "Instead of the profile's model"),
  effort: optional(choiceSchema, "Instead of the profile's reasoning effort"),
  args: optional(
    z.array(z.string()).check(z.maxLength(1_000)),
    "More arguments for the agent, if the profile allows any",
  ),
  ...waiting("the turn ends"),
});

export const sendInput = z.strictObject({
  session,
  ...message,
  steer: withDefault(z.boolean(), false, "Interrupt the turn that is running"),
  ...waiting("the turn ends"),
});

export const readInput = z.strictObject({
  session,
  tail: withDefault(z.int().check(z.gte(1)), 200, "Without a cursor, start this many lines from the end"),
  cursor: optional(z.string(), 'A nextCursor, or "0" for the start'),
  ...waiting("there is more after the cursor or, without one, until the turn ends"),
});

export type SpawnInput = z.output<typeof spawnInput>;
export type SendInput = z.output<typeof sendInput>;
export type Waiting = Pick<SpawnInput, "wait" | "timeout_seconds">;
