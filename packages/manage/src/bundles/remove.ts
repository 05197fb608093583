import type { Scope, ServerDefinition } from "@mcpyard/config";
import { type HostOptions, resolveHost } from "@mcpyard/core";
import { BundleStore } from "./store.js";

/**
 * Deletes the files and stored secrets of the bundle behind an entry that has just been removed or
 * replaced, and resolves to the deleted folders. It does nothing for any other entry, for one from a
 * project, or while the user config still refers to the bundle.
 */
export async function removeBundle(
  entry: { readonly scope: Scope; readonly definition?: ServerDefinition | undefined; written?(): unknown },
  options: HostOptions = {},
): Promise<string[]> {
  if (entry.scope !== "user" && entry.scope !== "local") return [];
  const store = new BundleStore(resolveHost(options));
  const ids = store.usedBy([entry.definition, entry.written?.()]);
  return ids.length > 0 ? store.change(ids) : [];
}
