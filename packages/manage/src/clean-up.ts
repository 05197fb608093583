import { existsSync } from "node:fs";
import { stopEntry } from "@mcpyard/client/sharing";
import type { ConfigOptions, ServerEntry } from "@mcpyard/config";
import { errorMessage, resolveHost, signInsFile } from "@mcpyard/core";

/** What went with the entries that were removed or replaced. */
export interface CleanUp {
  /** Whether tokens or a client secret were forgotten. */
  readonly forgotSignIn: boolean;
  /** The folders of the bundles that were deleted, each with its secrets. */
  readonly deletedBundles: readonly string[];
}

/** How to stop a server before what it leaves behind is removed. */
export interface CleanUpOptions extends ConfigOptions {
  /** Ends the process of an entry that has gone from its file. It is awaited before any of its files is deleted. */
  stop?(entry: ServerEntry): unknown;
}

/** Deletes what entries leave behind once their file no longer holds them, unless another entry uses it. */
export async function cleanUpAfter(
  entries: readonly ServerEntry[],
  how: "removed" | "replaced",
  options: CleanUpOptions,
): Promise<CleanUp> {
  let forgotSignIn = false;
  const deletedBundles: string[] = [];
  for (const entry of entries) {
    await options.stop?.(entry);
    await stopEntry(entry, options).catch((error) => options.logger?.warn(errorMessage(error)));
    // Both, whatever the entry is now: it may have been edited by hand from one kind to the other.
    const { removeBundle } = await import("./bundles/remove.js");
    deletedBundles.push(...(await removeBundle(entry, options)));
    if (!existsSync(signInsFile(resolveHost(options)))) continue;
    const { forgetSignIn } = await import("@mcpyard/client/auth");
    if (await forgetSignIn(entry, { ...options, isReplaced: how === "replaced" })) forgotSignIn = true;
  }
  return { forgotSignIn, deletedBundles };
}
