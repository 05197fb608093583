import { openYard } from "@mcpyard/client";
import type { KnownTools } from "./allow.js";
import type { Planning } from "./context.js";

/** Reads the cached catalogues. It starts no server. */
export async function knownTools({ host, env, movedFolders, sources }: Planning): Promise<KnownTools> {
  const yard = await openYard({ ...host, env: { ...env, ...movedFolders }, ...sources });
  await yard.close();
  return new Map(
    yard.connections().map(({ name, catalogue }) => [name, (catalogue.tools ?? []).map((tool) => tool.name)]),
  );
}
