// The command line is one caller in many short processes, so which process it last called is kept on disk.
// Each record is the name of an empty file, which a full disk still takes and no kill can damage.
import { rmSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quietly, sha256 } from "@mcpyard/core";
import { filesIn } from "./place.js";
import { IDLE_MS } from "./protocol.js";

const prefixOf = (name?: string) => `called-${name === undefined ? "" : `${sha256(name).slice(0, 16)}-`}`;

/** Records a call. Returns whether the last one went to a process that has gone before its time. */
export function noteCall(folder: string, name: string, key: string, instance: string): boolean {
  const [ofName, ofKey] = [prefixOf(name), `${prefixOf(name)}${key}-`];
  let wasLost = false;
  for (const file of filesIn(folder, ofName).filter((each) => each !== ofKey + instance)) {
    quietly(() => {
      const hasExpired = Date.now() - statSync(join(folder, file)).mtimeMs >= IDLE_MS;
      if (!hasExpired && !file.startsWith(ofKey)) return;
      // Of several commands at once, only one gets past this.
      unlinkSync(join(folder, file));
      wasLost ||= !hasExpired;
    });
  }
  if (!wasLost) quietly(() => writeFileSync(join(folder, ofKey + instance), "", { mode: 0o600 }));
  return wasLost;
}

/** The loss of that server, or of all, is known or was asked for. */
export function forgetCalls(folder: string, name?: string, key = ""): void {
  for (const file of filesIn(folder, prefixOf(name) + key))
    quietly(() => rmSync(join(folder, file), { force: true }));
}
