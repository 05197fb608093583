import { resolve } from "node:path";
import {
  expandHome,
  type Host,
  type HostOptions,
  MCPYARD,
  readTextFile,
  resolveHost,
  spellOption,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import type { Scope, ServerEntry } from "./entry/entry.js";
import { type JsonDocument, parseDocument, parseGeneratedDocument } from "./jsonc/document.js";
import { type Problem, problemFrom } from "./problem.js";
import { assertInsideProject, findProject, type Project, projectFile } from "./project.js";
import { assertNotCheckedIn, claudeCodeFile, claudeDesktopFile, readClaudeCode } from "./sources/claude.js";
import { joinMaps, type Layer, problemAt, readMap, readServers, valueAt } from "./sources/server-map.js";
import { readLocalServers, syncIsOffInBrokenConfig } from "./sources/user-config.js";

/** Servers that the host program vouches for, such as a plugin's or an IDE's. They need no approval. */
export interface HostSource {
  /** Shown as the entries' `source`. */
  readonly name: string;
  /** Entries by name, in the shape of `.mcp.json`. */
  readonly mcpServers: Readonly<Record<string, unknown>>;
}

export interface ConfigOptions extends HostOptions {
  /** Files or JSON texts with more servers, above every scope. A later one wins. */
  mcpConfig?: readonly string[];
  /** Use only `mcpConfig`. */
  strictMcpConfig?: boolean;
  sources?: readonly HostSource[];
  /** `false` leaves Claude's servers out, whatever `mcpSyncFromClaude` says. Default: true for mcpyard, false for another `app`. */
  syncFromClaude?: boolean;
}

/** A file that was looked for. */
export interface ConfigFile {
  readonly path: string;
  readonly scope: Scope;
  readonly exists: boolean;
}

export interface Config {
  readonly project: Project;
  /** Highest precedence first, invalid ones and repeated names included. */
  readonly entries: readonly ServerEntry[];
  /** Faults of whole files. An entry carries its own. */
  readonly problems: readonly (Problem & { scope: Scope })[];
  readonly files: readonly ConfigFile[];
}

/** Reads every scope. It runs nothing and expands nothing, and a bad file or entry never throws. */
export function loadConfig(options: ConfigOptions = {}): Config {
  const host = resolveHost(options);
  const reader = new ConfigReader(host, findProject(host.cwd));
  // What lies below a broken one is left unread, or a namesake there would take its calls.
  const areSound = (options.mcpConfig ?? []).toReversed().every((value) => reader.readNamed(value));
  if (areSound && !options.strictMcpConfig) reader.readScopes(options);
  const { project, entries, problems, files } = reader;
  return { project, entries, problems, files };
}

/** Whether a value of `mcpConfig` is the JSON itself, and not a file's path. */
export function isInlineJson(fileOrJson: string): boolean {
  return /^\s*[{[]/.test(fileOrJson);
}

export class ConfigReader {
  readonly entries: ServerEntry[] = [];
  readonly problems: (Problem & { scope: Scope })[] = [];
  readonly files: ConfigFile[] = [];

  constructor(
    readonly host: Host,
    readonly project: Project,
  ) {}

  /** Returns whether it could be read. */
  readNamed(fileOrJson: string): boolean {
    const isJson = isInlineJson(fileOrJson);
    const source = isJson
      ? spellOption(this.host.app, "mcpConfig")
      : resolve(this.host.cwd, expandHome(fileOrJson, this.host.home));
    const document = this.#attempt(source, "cli", () => {
      const text = isJson ? fileOrJson : this.#readFile(source, "cli");
      if (text === undefined)
        throw new YardError(
          "FILE_UNREADABLE",
          `no such file (given to ${spellOption(this.host.app, "mcpConfig")})`,
        );
      return parseDocument(text, source);
    });
    if (document) this.#add("cli", readServers(document, "cli"));
    return this.problems.length === 0;
  }

  readScopes({ sources = [], syncFromClaude = this.host.app.name === MCPYARD.name }: ConfigOptions): void {
    const { host, project } = this;
    const userFile = yardPaths(host).configFile;
    const user = this.#open(userFile, "user", parseDocument);
    const shared = this.#open(projectFile(project), "project", parseDocument, (file) =>
      assertInsideProject(project, file),
    );
    if (user) this.#add("local", readLocalServers(user, project, host));
    if (shared) this.#add("project", readServers(shared, "project"));
    if (user) this.#add("user", readServers(user, "user"));
    for (const { name, mcpServers } of sources) {
      const document = { source: name, value: { mcpServers }, repeatedKeys: [], lineOf: () => undefined };
      this.#add("host", readMap(document, ["mcpServers"], "host"));
    }
    if (!syncFromClaude) return;
    if (user ? this.#syncIsOn(user) : !syncIsOffInBrokenConfig(userFile)) this.readClaude();
  }

  /** Returns Claude Code's document. */
  readClaude(): JsonDocument | undefined {
    const { host, project } = this;
    const check = (file: string) => assertNotCheckedIn(file, project, host);
    const code = this.#open(claudeCodeFile(host), "claude", parseGeneratedDocument, check);
    if (code) this.#add("claude", readClaudeCode(code, project, host));
    const desktop = this.#open(claudeDesktopFile(host), "claude", parseDocument, check);
    if (desktop)
      this.#add("claude", joinMaps(desktop, [readMap(desktop, ["mcpServers"], "claude")], [["mcpServers"]]));
    return code;
  }

  #syncIsOn(user: JsonDocument): boolean {
    const setting = valueAt(user.value, ["mcpSyncFromClaude"]) ?? true;
    if (/^(true|false)$/.test(`${setting}`)) return `${setting}` === "true";
    const problem = problemAt(
      user,
      ["mcpSyncFromClaude"],
      '"mcpSyncFromClaude" must be true or false; sync is off',
    );
    this.#add("user", { entries: [], problems: [problem] });
    return false;
  }

  #open(file: string, scope: Scope, parse: typeof parseDocument, check?: (file: string) => void) {
    return this.#attempt(file, scope, () => {
      const text = this.#readFile(file, scope);
      if (text !== undefined) check?.(file);
      return parse(text ?? "", file);
    });
  }

  #readFile(path: string, scope: Scope): string | undefined {
    // A file that cannot be read is still listed, so that a watcher sees it mended.
    const file = { path, scope, exists: true };
    this.files.push(file);
    const text = readTextFile(path);
    file.exists = text !== undefined;
    return text;
  }

  #attempt(source: string, scope: Scope, read: () => JsonDocument): JsonDocument | undefined {
    try {
      return read();
    } catch (error) {
      this.problems.push({ ...problemFrom(error, source), scope });
      return undefined;
    }
  }

  #add(scope: Scope, { entries, problems }: Layer): void {
    for (const entry of entries) this.entries.push(entry);
    for (const problem of problems) this.problems.push({ ...problem, scope });
  }
}
