import type { Loss } from "@mcpyard/config/clients";

/** What became of one server. It holds no secret; its text is foreign, so escape it to show it. */
export interface Outcome {
  readonly name: string;
  /** `unchanged` is already there as it would be written. */
  readonly result: "added" | "replaced" | "unchanged" | "skipped";
  /** What was dropped or changed on the way, or why it was skipped. */
  readonly losses: readonly Loss[];
}

export const NAME_TAKEN: Loss = {
  path: "",
  reason: "a different server has this name there",
  remedy: { action: "set", option: "force", goal: "replace it" },
};

/** What became of one server in a client's config. */
export interface ExportedServer extends Outcome {
  /** The file that it was meant for. */
  readonly file?: string;
}
