import { existsSync, renameSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { addServer, type ServerEntry, secretValues } from "@mcpyard/config";
import {
  type ErrorCode,
  errorCode,
  errorMessage,
  expandHome,
  printable,
  resolveHost,
  whenFree,
  YardError,
} from "@mcpyard/core";
import { cleanUpAfter } from "@mcpyard/manage";
import { BundleStore, type InstallRecord, secretIdsOf } from "@mcpyard/manage/bundles";
import type { UnpackOptions } from "./archive/contents.js";
import { survey } from "./archive/survey.js";
import { unpack } from "./archive/unpack.js";
import { Zip } from "./archive/zip-file.js";
import { parseManifest } from "./manifest.js";
import { type Installed, Overlay } from "./overlay.js";
import { type BundlePlan, type PlanOptions, planInstall } from "./plan.js";

/**
 * Reads a `.mcpb` or `.dxt` file and works out its server entry, without writing anything. The plan
 * installs it, or upgrades the entry that an earlier version made.
 */
export async function planBundle(file: string, options: PlanOptions = {}): Promise<BundlePlan> {
  const host = resolveHost(options);
  const path = resolve(host.cwd, expandHome(file, host.home));
  const { contents, manifest, identity, isSigned } = await withZip(path, async (zip) => {
    const contents = await survey(zip);
    return {
      contents,
      manifest: parseManifest(contents.manifest),
      identity: zip.identity,
      isSigned: zip.isSigned,
    };
  });
  const store = new BundleStore(host);
  const { id, plan, previous, entry, record, secrets, executables } = await planInstall(
    manifest,
    contents,
    store,
    options,
  );

  let replaced: readonly ServerEntry[] = [];
  async function commit(zip: Zip, scratch: string, unpacking: UnpackOptions): Promise<void> {
    if (zip.identity !== identity) throw new Error("it has changed since it was first read");
    const draft = join(scratch, "bundle");
    const supplied = await unpack(zip, contents, draft, executables, unpacking);
    const file = store.record(id);
    const old = file.read();
    const overlay =
      existsSync(plan.folder) &&
      new Overlay(plan.folder, scratch, installedAs(old, file.path, manifest.version));
    const looseSecrets = [...(old.looseSecrets ?? []), ...secretIdsOf(id, old), ...secrets.keys()];
    const next = { ...record, looseSecrets, supplied: [...supplied], isChanging: undefined };
    await file.update((state) => Object.assign(state, overlay ? { looseSecrets, isChanging: true } : next));
    try {
      for (const [secret, value] of secrets) await secretValues(host).set(secret, value);
      unpacking.signal?.throwIfAborted();
      if (overlay) overlay.apply(draft, contents.folders, supplied);
      else await whenFree(() => renameSync(draft, plan.folder));
      const ifExists = previous.exists ? "replace" : "fail";
      ({ replaced } = await addServer(plan.name, entry, { ...host, scope: plan.scope, ifExists }));
    } catch (error) {
      if (overlay) overlay.revert();
      // A list's absence is dated by the record, which has now been rewritten.
      if (overlay && old.supplied)
        await file.update((state) => Object.assign(state, { isChanging: old.isChanging }));
      throw error;
    }
    if (!overlay) return;
    await file.update((state) => Object.assign(state, next));
    for (const path of overlay.setAside)
      host.logger.warn(
        printable(`The new version has a file where the server had saved its own, which is now ${path}`),
      );
  }

  return {
    ...plan,
    signature: isSigned ? "unverified" : "none",
    files: contents.files.size,
    bytes: contents.bytes,
    async install(unpacking = {}) {
      if (plan.needsConfirmation && !unpacking.isConfirmed) {
        throw new YardError(
          "PERMISSION_DENIED",
          "Not installed: the bundle passes a sensitive setting as an argument",
          {
            remedy: { action: "set", option: "force", goal: "install it although other users can see that" },
          },
        );
      }
      const change = (zip: Zip) =>
        store.change([id, ...previous.ids], (scratch) => commit(zip, scratch, unpacking));
      await withZip(path, change, unpacking.signal);
      // Not in `commit`, which holds the lock that cleaning up takes.
      await cleanUpAfter(replaced, "replaced", host);
    },
  };
}

function installedAs(
  { supplied, isChanging, bundleVersion }: InstallRecord,
  recordFile: string,
  version: string,
): Installed {
  // After an upgrade that was cut short, nothing is known to be the archive's, so nothing is deleted.
  if (isChanging) return { supplied: undefined, installedAt: 0, isSameVersion: false };
  // The record was written just after the files.
  const installedAt = statSync(recordFile, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return { supplied: supplied && new Map(supplied), installedAt, isSameVersion: bundleVersion === version };
}

/** Opens the archive for `work`, and gives the errors of the zip reader and the file system a code. */
async function withZip<T>(path: string, work: (zip: Zip) => Promise<T>, signal?: AbortSignal): Promise<T> {
  let zip: Zip | undefined;
  try {
    zip = new Zip(path);
    return await work(zip);
  } catch (cause) {
    if (cause instanceof YardError || signal?.aborted) throw cause;
    const fail = (code: ErrorCode, reason: string, hint?: string) =>
      new YardError(code, printable(`${path} ${reason}`), { cause, hint });
    const { syscall, path: subject } = cause as NodeJS.ErrnoException;
    if (!syscall) throw fail("BUNDLE_INVALID", `is not a usable bundle: ${errorMessage(cause)}`);
    if (subject === path) {
      const reason =
        errorCode(cause) === "ENOENT" ? "does not exist" : `cannot be read (${errorMessage(cause)})`;
      throw fail("FILE_UNREADABLE", reason);
    }
    const hint = "Check the disk's free space and the data folder's permissions.";
    throw fail("FILE_UNWRITABLE", `could not be installed (${errorMessage(cause)})`, hint);
  } finally {
    zip?.close();
  }
}
