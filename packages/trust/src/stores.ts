import { join } from "node:path";
import { type Host, onFirstUse, stateFile, yardPaths } from "@mcpyard/core";
import * as z from "zod/mini";

// Rows, not maps: names and paths come from outside and make poor object keys.

const decisionSchema = () =>
  z.looseObject({
    project: z.string(),
    name: z.string(),
    verdict: z.enum(["approved", "rejected"]),
    digest: z.optional(z.string()),
    /** What was approved, kept to show a diff when it changes. */
    entry: z.optional(z.unknown()),
    /** The digests that were approved before, newest first. */
    earlier: z.optional(z.array(z.string())),
    /** See `originOf`. An approval without the key holds for any. */
    origin: z.optional(z.string()),
    /** For a rejection: it followed an approval. */
    wasApproved: z.optional(z.boolean()),
  });

const switchSchema = () =>
  z.looseObject({
    /** Absent for a choice that holds in every project. */
    project: z.optional(z.string()),
    scope: z.string(),
    name: z.string(),
    on: z.boolean(),
  });

export type Decision = z.infer<ReturnType<typeof decisionSchema>>;

/** A choice to turn an entry on or off. */
export type Switch = z.infer<ReturnType<typeof switchSchema>>;

const decisionsSchema = onFirstUse(() => z.looseObject({ decisions: z.array(decisionSchema()) }));

/** The file of approvals and rejections. */
export function decisionStore(host: Host) {
  return stateFile(join(yardPaths(host).stateDir, "trust.json"), {
    version: 1,
    get schema() {
      return decisionsSchema();
    },
    empty: () => ({ decisions: [] as Decision[] }),
  });
}

const switchesSchema = onFirstUse(() => z.looseObject({ switches: z.array(switchSchema()) }));

/** The file of choices to turn entries on or off. */
export function switchStore(host: Host) {
  return stateFile(join(yardPaths(host).stateDir, "switches.json"), {
    version: 1,
    get schema() {
      return switchesSchema();
    },
    empty: () => ({ switches: [] as Switch[] }),
  });
}
