import type { ServerEntry } from "@mcpyard/config";
import type { Host } from "@mcpyard/core";
import { type PolicyLayer, readPolicy, readRestrictions } from "@mcpyard/policy";
import { readRestrictionsAnywhere } from "../restrictions.js";
import { entriesOfScope } from "./targets.js";

/** Our config and policy, each part read once however many servers ask. A `folder` stands for its local scope. */
export class Reading {
  readonly #entries = new Map<string | undefined, readonly ServerEntry[]>();
  readonly #restrictions = new Map<string | undefined, ReturnType<typeof readRestrictions>>();
  #layers: readonly PolicyLayer[] | undefined;

  constructor(readonly host: Host) {}

  get layers(): readonly PolicyLayer[] {
    this.#layers ??= readPolicy(this.host).layers;
    return this.#layers;
  }

  entry(name: string, folder: string | undefined): ServerEntry | undefined {
    const entries = this.#entries.get(folder) ?? entriesOfScope(this.host, folder);
    this.#entries.set(folder, entries);
    return entries.find((entry) => entry.name === name);
  }

  restrictionsOf(entry: ServerEntry, folder: string | undefined) {
    const { host } = this;
    const read =
      this.#restrictions.get(folder) ??
      (folder ? readRestrictions({ ...host, cwd: folder }) : readRestrictionsAnywhere(host));
    this.#restrictions.set(folder, read);
    return read(entry);
  }
}
