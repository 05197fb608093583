import type { ServerEntry } from "@mcpyard/config";
import type { Cli } from "../../cli.js";
import { note } from "../../terminal/output.js";

/** Deletes what a removed entry leaves behind, unless another entry uses it. */
export async function cleanUpAfter(entry: ServerEntry, cli: Cli): Promise<void> {
  if (entry.definition?.type === "stdio") return removeBundleOf(entry, cli);
  const { forgetSignIn } = await import("@mcpyard/client/auth");
  if (await forgetSignIn(entry, cli)) note("Forgot its sign-in.");
}

export async function removeBundleOf(entry: ServerEntry, cli: Cli): Promise<void> {
  const { removeBundle } = await import("@mcpyard/mcpb/remove");
  for (const folder of await removeBundle(entry, cli)) note(`Deleted the bundle in ${folder}`);
}
