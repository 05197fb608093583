import type { HostOptions } from "@mcpyard/core";
import type { Scope, ServerEntry } from "./entry/entry.js";
import type { ServerConfig } from "./entry/written.js";
import type { JsonDocument } from "./jsonc/document.js";
import type { Problem } from "./problem.js";
import type { Project } from "./project.js";

/** Servers that the host program vouches for, such as a plugin's or an IDE's. They need no approval. */
export interface HostSource {
  /** Shown as the entries' `source`. */
  readonly name: string;
  /** Entries by name. `openYard` rejects if one is invalid. */
  readonly mcpServers: Readonly<Record<string, ServerConfig>>;
  /** For entries that others wrote: an invalid one is left out, with its problem, as a file's is. */
  readonly skipInvalid?: boolean;
}

export interface ReadOptions extends HostOptions {
  /** For a task that reads the settings and then the servers: an empty map, passed to both, so that one parse serves them. */
  parsed?: Map<string, { text: string; document: JsonDocument }> | undefined;
}

/** Which servers to read, and from where. */
export interface ConfigOptions extends ReadOptions {
  /** Files or JSON texts with more servers, above every scope. A later one wins. */
  mcpConfig?: readonly string[];
  /** Use only `mcpConfig`. */
  strictMcpConfig?: boolean;
  /** The host's own servers, below the user's in precedence. */
  sources?: readonly HostSource[];
  /** Load only these scopes, besides `mcpConfig`. Default: all. */
  scopes?: readonly Scope[];
  /** User and local entries whose own `disabled` is ignored, as another client keeps their switch. A switch here still applies. */
  turnOn?: readonly string[];
  /** `false` leaves Claude's servers out, whatever `mcpSyncFromClaude` says. Default: true for mcpyard, false for another `app`. */
  syncFromClaude?: boolean;
  /**
   * For a process that loads again and again: an empty map, passed each time. It keeps each file's last
   * text that parsed, which stands in while the file is broken or blank.
   */
  lastGood?: Map<string, string>;
}

/** A file that was looked for. */
export interface ConfigFile {
  readonly path: string;
  readonly scope: Scope;
  readonly exists: boolean;
}

/** A file whose entries could not all be read. */
export interface Gap {
  /** The highest scope that it may have entries in. */
  readonly scope: Scope;
  readonly problem: Problem;
  mayHold(name: string): boolean;
}

/** Every entry of every scope, and the files that were read for them. */
export interface Config {
  readonly project: Project;
  /** Highest precedence first, invalid ones and repeated names included. */
  readonly entries: readonly ServerEntry[];
  /** Faults of whole files. An entry carries its own. */
  readonly problems: readonly (Problem & { scope: Scope })[];
  readonly files: readonly ConfigFile[];
  readonly gaps: readonly Gap[];
}
