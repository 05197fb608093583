import { type HostOptions, resolveHost } from "@mcpyard/core";
import type { OversightOptions } from "../oversight/options.js";
import { forgetCalls } from "./calls-made.js";
import { filesIn, sharingFolder } from "./place.js";
import type { Order, Selection, SharedProcess } from "./protocol.js";

async function order(what: Order, folder: string): Promise<SharedProcess[]> {
  // Most users share nothing, and are spared the loading of sockets.
  if (filesIn(folder, "").length === 0) return [];
  const link = await (await import("./find-keeper.js")).findKeeper(folder);
  const answer = await link?.ask(what);
  link?.close();
  return answer?.type === "processes" ? answer.processes : [];
}

/** The shared servers that run now, in every project. It starts nothing. */
export function listShared(options: HostOptions = {}): Promise<SharedProcess[]> {
  return order({ type: "list" }, sharingFolder(resolveHost(options)));
}

/** Stops the chosen shared servers, or all, and resolves to them once they are gone. Each starts again at its next use. */
export async function stopShared(
  selection: Selection = {},
  options: HostOptions & Pick<OversightOptions, "log"> = {},
): Promise<SharedProcess[]> {
  const host = resolveHost(options);
  const folder = sharingFolder(host);
  const stopped = await order({ type: "stop", selection }, folder);
  const { name, ...narrowing } = selection;
  for (const { key } of stopped) forgetCalls(folder, name, key);
  if (Object.keys(narrowing).length === 0) forgetCalls(folder, name);
  for (const { name: server, project, pid } of stopped) {
    const { Journal } = await import("../oversight/journal.js");
    new Journal({ ...host, log: options.log }, project).note({ event: "stop", server, pid });
  }
  return stopped;
}
