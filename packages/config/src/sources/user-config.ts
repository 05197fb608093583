import { type Host, isRecord, quietly, readTextFile, resolveHost, yardPaths } from "@mcpyard/core";
import { isCommentKey } from "../comment-key.js";
import { looksLikeEntry } from "../entry/spellings.js";
import { type JsonDocument, type JsonPath, type ParseOptions, parseDocument } from "../jsonc/document.js";
import type { ReadOptions } from "../options.js";
import { folderOfKey, type Project } from "../project.js";
import { joinMaps, type Layer, type Names, problemAt, readMap, valueAt } from "./server-map.js";

/** The user config, for its settings. A missing file is an empty one; a broken one throws. */
export function readUserConfig(options: ReadOptions & ParseOptions = {}): JsonDocument {
  const file = yardPaths(resolveHost(options)).configFile;
  const text = readTextFile(file) ?? "";
  const document = parseDocument(text, file, options);
  if (!options.keepNumbers) options.parsed?.set(file, { text, document });
  return document;
}

/** The keys of a file's `projects` that name one of `folders`, in any spelling. */
export function projectKeys(document: JsonDocument, folders: string[], host: Host): string[] {
  const projects = valueAt(document.value, ["projects"]);
  return Object.keys(isRecord(projects) ? projects : {}).filter((key) =>
    folders.includes(folderOfKey(key, host.home) ?? ""),
  );
}

/** The keys of the user config's `projects` that have a local entry of that name. None if the file is broken. */
export function projectsWithEntry(name: string, options: ReadOptions = {}): string[] {
  const projects = quietly(() => valueAt(readUserConfig(options).value, ["projects"]));
  return Object.entries(isRecord(projects) ? projects : {}).flatMap(([key, project]) =>
    valueAt(project, ["mcpServers", name]) === undefined ? [] : key,
  );
}

/** Where a user config holds this project's local entries. New ones go to the first. */
export function localContainers(
  document: JsonDocument,
  project: Project,
  host: Host,
): [JsonPath, ...JsonPath[]] {
  const [first = project.key, ...others] = projectKeys(document, [project.key], host);
  const pathOf = (key: string) => ["projects", key, "mcpServers"];
  return [pathOf(first), ...others.map(pathOf)];
}

export function readLocalServers(document: JsonDocument, project: Project, host: Host, only?: Names): Layer {
  const containers = localContainers(document, project, host);
  return joinMaps(
    document,
    [...containers.map((path) => readMap(document, path, "local", only)), misplaced(document, containers)],
    containers,
  );
}

/** Local servers under a misspelt key. Unreported, their names would pass to the user's entries. */
function misplaced(document: JsonDocument, containers: JsonPath[]): Layer {
  const problems = containers.flatMap((container) => {
    const path = container.slice(0, -1);
    const settings = valueAt(document.value, path);
    return Object.entries(isRecord(settings) ? settings : {}).flatMap(([key, value]) => {
      const holdsServers =
        looksLikeEntry(value) || (isRecord(value) && Object.values(value).some(looksLikeEntry));
      return key !== "mcpServers" && holdsServers && !isCommentKey(key)
        ? problemAt(
            document,
            [...path, key],
            `"${key}" is not read; a project's servers go under "mcpServers"`,
          )
        : [];
    });
  });
  return { entries: [], problems };
}

/** Read from the text, so that a slip elsewhere in the file does not turn sync back on. */
export function syncIsOffInBrokenConfig(file: string): boolean {
  try {
    return /"mcpSyncFromClaude"\s*:\s*"?false/.test(readTextFile(file) ?? "");
  } catch {
    return true;
  }
}
