import { resolve } from "node:path";
import {
  expandHome,
  type Host,
  MCPYARD,
  readTextFile,
  resolveHost,
  spellOption,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import { assertConfigOptions } from "./check-options.js";
import { SCOPES, type Scope, type ServerEntry } from "./entry/entry.js";
import { isBridge } from "./entry/gateway.js";
import { type JsonDocument, parseDocument, parseGeneratedDocument } from "./jsonc/document.js";
import type { Config, ConfigFile, ConfigOptions, Gap } from "./options.js";
import { type Problem, problemFrom } from "./problem.js";
import { assertInsideProject, findProject, type Project, projectFile } from "./project.js";
import { assertNotCheckedIn, claudeCodeFile, claudeDesktopFile, readClaudeCode } from "./sources/claude.js";
import { claudeSettingsFiles, denialsIn, withDenials } from "./sources/claude-denials.js";
import { mentions } from "./sources/mentions.js";
import {
  joinMaps,
  type Layer,
  problemAt,
  readMap,
  readServers,
  unreadPart,
  valueAt,
} from "./sources/server-map.js";
import { readLocalServers, syncIsOffInBrokenConfig } from "./sources/user-config.js";

/** Reads every scope. It runs nothing and expands nothing, and a bad file or entry never throws. */
export function loadConfig(options: ConfigOptions = {}): Config {
  assertConfigOptions(options);
  const host = resolveHost(options);
  const reader = new ConfigReader(host, findProject(host.cwd, host.home), options.lastGood, options.parsed);
  // What lies below a broken one is left unread, or a namesake there would take its calls.
  const areSound = (options.mcpConfig ?? []).toReversed().every((value) => reader.readNamed(value));
  if (areSound && !options.strictMcpConfig) reader.readScopes(options);
  const { project, entries, problems, files, gaps } = reader;
  return { project, entries, problems, files, gaps };
}

/** Whether a value of `mcpConfig` is the JSON itself, and not a file's path. */
export function isInlineJson(fileOrJson: string): boolean {
  return /^\s*[{[]/.test(fileOrJson);
}

export class ConfigReader {
  readonly entries: ServerEntry[] = [];
  readonly problems: (Problem & { scope: Scope })[] = [];
  readonly files: ConfigFile[] = [];
  readonly gaps: Gap[] = [];
  readonly #texts = new Map<string, string>();

  constructor(
    readonly host: Host,
    readonly project: Project,
    readonly lastGood?: Map<string, string>,
    readonly parsed?: ConfigOptions["parsed"],
  ) {}

  /** Returns whether it could be read. */
  readNamed(fileOrJson: string): boolean {
    const isJson = isInlineJson(fileOrJson);
    const source = isJson
      ? spellOption(this.host.app, "mcpConfig")
      : resolve(this.host.cwd, expandHome(fileOrJson, this.host.home));
    const document = this.#attempt(source, "cli", parseDocument, () => {
      const text = isJson ? fileOrJson : this.#readFile(source, "cli");
      if (text === undefined)
        throw new YardError(
          "FILE_UNREADABLE",
          `no such file (given to ${spellOption(this.host.app, "mcpConfig")})`,
        );
      return text;
    });
    if (document) this.#add("cli", readServers(document, "cli"));
    return this.problems.every(({ isStale }) => isStale);
  }

  readScopes(options: ConfigOptions): void {
    const { host, project } = this;
    const {
      sources = [],
      scopes = SCOPES,
      turnOn = [],
      syncFromClaude = host.app.name === MCPYARD.name,
    } = options;
    const wants = (...any: Scope[]) => any.some((scope) => scopes.includes(scope));
    const userFile = yardPaths(host).configFile;
    const user = wants("local", "user", "claude") ? this.#open(userFile, "user", parseDocument) : undefined;
    const shared =
      wants("project") &&
      this.#open(projectFile(project), "project", parseDocument, (file) =>
        assertInsideProject(project, file),
      );
    if (user && wants("local")) this.#add("local", turnedOn(readLocalServers(user, project, host), turnOn));
    if (shared) this.#add("project", readServers(shared, "project"));
    if (user && wants("user")) this.#add("user", turnedOn(readServers(user, "user"), turnOn));
    for (const { name, mcpServers } of wants("host") ? sources : []) {
      const document = { source: name, value: { mcpServers }, repeatedKeys: [], lineOf: () => undefined };
      this.#add("host", readMap(document, ["mcpServers"], "host"));
    }
    if (!syncFromClaude || !wants("claude")) return;
    if (user ? this.#syncIsOn(user) : !syncIsOffInBrokenConfig(userFile)) this.readClaude();
  }

  /** Returns Claude Code's document. */
  readClaude(): JsonDocument | undefined {
    const { host, project } = this;
    const check = (file: string) => assertNotCheckedIn(file, project, host);
    const code = this.#open(claudeCodeFile(host), "claude", parseGeneratedDocument, check);
    const desktop = this.#open(claudeDesktopFile(host), "claude", parseDocument, check);
    const layers = [
      ...(code ? [readClaudeCode(code, project, host)] : []),
      ...(desktop ? [joinMaps(desktop, [readMap(desktop, ["mcpServers"], "claude")], [["mcpServers"]])] : []),
    ];
    const rules = layers.some(({ entries }) => entries.length > 0) ? this.#claudeDenials() : [];
    for (const { entries, problems } of layers)
      this.#add("claude", {
        entries: entries
          .filter(({ definition }) => !definition || !isBridge(definition))
          .map((entry) => withDenials(entry, rules)),
        problems,
      });
    return code;
  }

  #claudeDenials(): string[] {
    return claudeSettingsFiles(this.host, this.project).flatMap((file) => {
      try {
        return denialsIn(this.#readFile(file, "claude") ?? "");
      } catch (error) {
        const problem = problemFrom(error, file);
        this.problems.push({
          ...problem,
          message: `${problem.message}. Every synced tool is denied`,
          scope: "claude",
        });
        return "*";
      }
    });
  }

  #syncIsOn(user: JsonDocument): boolean {
    const setting = valueAt(user.value, ["mcpSyncFromClaude"]) ?? true;
    if (/^(true|false)$/.test(`${setting}`)) return `${setting}` === "true";
    const problem = problemAt(
      user,
      ["mcpSyncFromClaude"],
      '"mcpSyncFromClaude" must be true or false; sync is off',
    );
    this.problems.push({ ...problem, scope: "user" });
    return false;
  }

  #open(file: string, scope: Scope, parse: typeof parseDocument, check?: (file: string) => void) {
    return this.#attempt(file, scope, parse, () => {
      const text = this.#readFile(file, scope);
      if (text !== undefined) check?.(file);
      return text;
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

  #attempt(source: string, scope: Scope, parse: typeof parseDocument, read: () => string | undefined) {
    const remembered = this.lastGood?.get(source);
    try {
      const text = read();
      this.#texts.set(source, text ?? "");
      const known = this.parsed?.get(source);
      const document = known && known.text === text ? known.document : parse(text ?? "", source);
      // An editor empties a file before it writes it.
      if (remembered && text !== undefined && text.trim() === "") throw new Error("is empty");
      if (text?.trim()) this.lastGood?.set(source, text);
      else this.lastGood?.delete(source);
      return document;
    } catch (error) {
      const problem = problemFrom(error, source);
      if (remembered === undefined) {
        this.#add(scope, { entries: [], problems: [problem] });
        return undefined;
      }
      const message = `${problem.message}; its last good reading stays in use`;
      this.problems.push({ ...problem, message, severity: "warning", isStale: true, scope });
      return parse(remembered, source);
    }
  }

  #add(scope: Scope, { entries, problems }: Layer): void {
    for (const entry of entries) this.entries.push(entry);
    for (const problem of problems) {
      this.problems.push({ ...problem, scope });
      const text = unreadPart(problem) ?? this.#texts.get(problem.source);
      const mayHold = (name: string) => text === undefined || mentions(text, name);
      this.gaps.push({ scope: scope === "user" && mayHold("projects") ? "local" : scope, problem, mayHold });
    }
  }
}

function turnedOn({ entries, problems }: Layer, names: readonly string[]): Layer {
  const turnOn = (entry: ServerEntry): ServerEntry => {
    if (entry.problem || !names.includes(entry.name)) return entry;
    const { disabled: _, ...definition } = entry.definition;
    return { ...entry, definition };
  };
  return { entries: entries.map(turnOn), problems };
}
