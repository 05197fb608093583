import { type ClientName, entryTexts, type FoundServer, withStartupWait } from "@mcpyard/config/clients";
import { canonicalJson, type Host } from "@mcpyard/core";
import { SecretMover, saveServers } from "@mcpyard/manage";
import { addSwitches } from "../incoming.js";
import { alone, migratedFiles, saveOriginals } from "./journal.js";
import { readSettled, rewrite } from "./rewrite.js";
import { addRules } from "./rules.js";
import { entriesOfScope, isAsPlanned, type Target } from "./targets.js";
import { pathKey, serversOfUserFile } from "./user-file.js";

/** One entry of a client's file that is to be replaced. */
export interface Step {
  readonly server: FoundServer;
  readonly entry: Record<string, unknown>;
  /** Absent if it is a bridge already. */
  readonly target?: Target;
}

/**
 * The client's file is written last, once its bridges have somewhere to lead and its entries can be
 * put back. So a kill at any moment leaves every server working. Resolves to the names that were left.
 */
export function applySteps(
  client: ClientName,
  file: string,
  steps: readonly Step[],
  host: Host,
): Promise<string[]> {
  /** Those whose entry in this text is `expected`. */
  function matching(text: string, among: readonly Step[], expected: (step: Step) => unknown): Step[] {
    const found = serversOfUserFile(client, file, text, host);
    return among.filter(
      (step) => canonicalJson(found.get(pathKey(step.server))?.raw ?? null) === canonicalJson(expected(step)),
    );
  }
  const asPlanned = ({ server }: Step) => server.raw;

  return alone(host, async () => {
    const read = await readSettled(file, (text) => ({ text, current: matching(text, steps, asPlanned) }));
    const current = read?.current ?? [];
    const reachable = await addTargets(
      current.flatMap(({ target }) => target ?? []),
      host,
    );
    const ready = current.filter(({ target }) => !target || reachable.has(target));

    if (read && ready.length > 0) {
      const texts = entryTexts(client, read.text, file);
      const originals = ready.flatMap(({ server: { path, raw }, target }) =>
        target
          ? { path, target: target.name, pieces: texts.piecesOf(path), entry: raw as Step["entry"] }
          : [],
      );
      if (originals.length > 0) await saveOriginals(client, file, originals, host);
      // Only then is there an undo to take the line out again.
      const isMigrated = migratedFiles(client, host).includes(file);
      const changing = ready.filter(({ server, entry }) => entry !== server.raw);
      await rewrite(file, (text) => {
        const edits = matching(text, changing, asPlanned).map(({ server: { path }, entry, target }) => ({
          path,
          entry,
          // Those of an entry that is put aside may hold old secrets.
          keepsComments: !target,
        }));
        const bridged = edits.length > 0 ? entryTexts(client, text, file).replace(edits) : text;
        const edited = isMigrated ? withStartupWait(client, bridged, file, "migrate") : bridged;
        if (edited === text) return text;
        // Throws rather than leave the client a file that it cannot read.
        serversOfUserFile(client, file, edited, host);
        return edited;
      });
    }
    const done = new Set(await readSettled(file, (text) => matching(text, steps, ({ entry }) => entry)));
    return steps.flatMap((step) => (done.has(step) ? [] : step.server.name));
  });
}

/** Resolves to those that our config now holds as they were planned. */
async function addTargets(targets: readonly Target[], host: Host): Promise<Set<Target>> {
  const fresh = targets.flatMap((target) => target.fresh ?? []);
  const clashes = await new SecretMover(host).save(new Map(fresh.flatMap(({ secrets }) => [...secrets])));
  const sound = targets.filter((target) => !clashes.some((name) => target.fresh?.secrets.has(name)));
  const reachable = new Set<Target>();
  for (const folder of new Set(sound.map((target) => target.folder))) {
    const here = sound.filter((target) => target.folder === folder);
    const present = new Set(entriesOfScope(host, folder).map(({ name }) => name));
    const missing = here.filter(({ name, fresh }) => fresh && !present.has(name));
    if (missing.length > 0) {
      await addSwitches(
        missing.flatMap(({ fresh }) => fresh?.switches ?? []),
        host,
      );
      for (const { name, fresh } of missing) await addRules(name, fresh?.rules ?? [], host);
      const entries = Object.fromEntries(missing.map(({ name, fresh }) => [name, fresh?.json]));
      await saveServers(entries, {
        ...host,
        cwd: folder ?? host.cwd,
        scope: folder ? "local" : "user",
        ifExists: "skip",
      });
    }
    const entries = entriesOfScope(host, folder);
    for (const target of here) if (isAsPlanned(target, entries)) reachable.add(target);
  }
  return reachable;
}
