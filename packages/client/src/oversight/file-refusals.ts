// The kernel refuses a confined server's use of a file without telling us. So these say what it is likely to have met.
import { dirname } from "node:path";
import type { ServerDefinition } from "@mcpyard/config";
import { type App, describeRemedy, printable } from "@mcpyard/core";

const MOUNT_ERROR = /\b(EROFS|EXDEV)\b|read-only file system|cross-device link/i;

/** The words of an entry that may be paths. */
export function valuesOf(definition: ServerDefinition | undefined): string[] {
  return definition?.type === "stdio" ? [...definition.args, ...Object.values(definition.env ?? {})] : [];
}

export function describeUnseen(server: string, path: string, app: App): string {
  const remedy = describeRemedy({ action: "sandbox", server, options: { read: path } }, app);
  return printable(`The sandbox hides ${path}, which the entry names. ${remedy}`);
}

/** `undefined` unless `said`, the text of a failed call, tells of a write that a mount has refused. */
export function describeWriteRefusal(
  server: string,
  said: string,
  sealed: readonly string[],
  app: App,
): string | undefined {
  if (!MOUNT_ERROR.test(said)) return undefined;
  const folders = Array.from(said.matchAll(/'(\/[^']*)'/g), ([, path]) => dirname(path as string));
  const seal = sealed.find((folder) => folders.includes(folder));
  if (seal) {
    return `The sandbox lets nothing be added, removed or renamed directly in ${seal}, to protect a link or a settings file there.`;
  }
  if (/EXDEV|cross-device/i.test(said))
    return "In the sandbox, a file cannot be moved between these folders. It can be copied.";
  const remedy = describeRemedy({ action: "sandbox", server, options: { write: "DIR" } }, app);
  return `The sandbox refused a write, to a protected file or outside the folders that it may write. ${remedy}`;
}
