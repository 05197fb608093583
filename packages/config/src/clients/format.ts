import type { Host, Remedy } from "@mcpyard/core";
import type { ServerDefinition } from "../entry/schema.js";
import type { JsonPath } from "../jsonc/document.js";
import type { Project } from "../project.js";
import type { Denials } from "./denials.js";
import type { Syntax } from "./syntax.js";

/** An entry on its way between two formats. */
export type Draft = Record<string, unknown>;

/** Something that a translation dropped or changed. It never quotes a secret. */
export interface Loss {
  /** The key in the entry that was translated, such as `timeout` or `env.TOKEN`. */
  readonly path: string;
  readonly reason: string;
  readonly remedy?: Remedy | undefined;
}

/** Why a client cannot run an entry at all. */
export class Untranslatable implements Loss {
  constructor(
    readonly path: string,
    readonly reason: string,
  ) {}
}

/** One of our keys in a client's entry. Dots lead into objects. */
export interface Field {
  readonly ours: string;
  /** Default: the same as `ours`. */
  readonly theirs?: string;
  /** The client expands no variable here. */
  readonly plain?: boolean;
  write?(value: unknown): unknown;
  read?(value: unknown): unknown;
}

/** What a format can ask for while it writes an entry. */
export interface Writing {
  isSet(variable: string): boolean;
  lose(path: string, reason: string): void;
  /** The entry works only if the client's own environment has `name` set to what `template` gives. */
  require(path: string, name: string, template: string): void;
}

/** The file that an entry stands in. */
export interface FileContext {
  readonly root: unknown;
  readonly file: string;
  readonly scope: "user" | "project" | "local";
  /** The project of a local entry. */
  readonly folder?: string | undefined;
  readonly host: Host;
  /** The content of another of the client's files, if it exists. Throws if it cannot be read. */
  read(file: string): unknown;
}

/** All that is particular to one client. */
export interface Format {
  readonly title: string;
  /** Candidates for each file. The first is created if none exists. Project files are relative to its root. */
  readonly files: {
    user(host: Host): readonly string[];
    readonly project: readonly string[];
    /** Whether the installed version reads project files. Default: true. */
    readsProject?(host: Host): boolean;
  };
  /** It is started from the desktop, so it may have none of the shell's variables. */
  readonly isDesktop?: boolean;
  /** It starts servers outside any project. */
  readonly hasNoProject?: boolean;
  /** An entry is merged, key by key, with those of its name in the other files. */
  readonly mergesEntries?: boolean;
  /** Whether its user file also holds each project's own servers, as our local scope does. */
  readonly hasLocalScope?: boolean;
  /** Whether the client itself writes that file, which is then large and has no repeated key. */
  isGenerated?(file: string): boolean;
  /**
   * What its servers get of its environment: all (the default), only the variables that their entries
   * name, or all that does not look secret.
   */
  readonly serverEnv?: "all" | "named" | "no-secrets";
  readonly language: "json" | "toml";
  /** The keys that lead to the map of servers. */
  readonly container: JsonPath;
  readonly syntax: Syntax;
  /** The keys that it has, in the order that they are written. Any other is reported as lost. */
  readonly fields: readonly Field[];
  /** What `fields` cannot say about writing. Keys under `own` reach the entry as they are. */
  write(definition: ServerDefinition, writing: Writing): Draft & { own?: Draft };
  /** Rearranges the written entry. It comes last, so that losses name our own keys. */
  reshape?(entry: Draft): Draft;
  /** The reverse of both, on an entry that has our keys and variable syntax by now. */
  read?(draft: Draft, lose: Writing["lose"]): Draft;
  /** A written entry as a newer version spells it, where the file or the container shows that version. */
  dialect?(entry: Draft, file: string, container: JsonPath): Draft;
  /** Whether it ignores the tool filters of entries in that file. */
  ignoresFilters?(file: string): boolean;
  /** Keys that say how to reach a server, other than those of `fields`. */
  readonly connectionKeys?: readonly string[];
  /** A key of the entry by which the client itself runs, confines or signs in to the server. */
  keyOnlyItCanHonour?(raw: Draft): string | undefined;
  /** How long the entry lets the server take to start. */
  startTimeoutMs?(raw: Draft): number | undefined;
  /** The key at the top of its TOML that says how many milliseconds a turn waits for servers that are starting. */
  readonly startupWaitKey?: string;
  /** Whether anything outside the entry turns a server off. */
  isSwitchedOff?(name: string, context: FileContext): boolean;
  /** The tools that its rules outside the entry deny. */
  denials?(name: string, context: FileContext): Denials;
  /** The tools of a user's server that a project's own files deny. */
  projectDenials?(name: string, project: Project, context: FileContext): Denials;
  /** A setting that allows or blocks servers by their command or URL, which a bridge does not have. */
  settingByTarget?(context: FileContext): string | undefined;
  /** The servers that the user has switched off for single projects, by project key. */
  projectSwitches?(host: Host): readonly { project: string; name: string }[];
  /** The name under which it can hold a server, where that is not just any name. */
  legalName?(name: string): string;
}

/** Fields whose keys are the same on both sides. */
export function same(...keys: string[]): Field[] {
  return keys.map((ours) => ({ ours }));
}

/** Our space-separated `oauth.scopes` as a list. */
export function scopeList(theirs: string): Field {
  return { ours: "oauth.scopes", theirs, write: (scopes) => `${scopes}`.split(" ").filter(Boolean) };
}

/** Our `disabled` as its opposite. */
export const enabledField: Field = {
  ours: "disabled",
  theirs: "enabled",
  write: (disabled) => !disabled,
  read: (enabled) => (/^(true|false)$/i.test(`${enabled}`) ? /^f/i.test(`${enabled}`) : enabled),
};

/** For a client that tells the transports apart by itself. */
export function withoutType({ type, ...rest }: ServerDefinition): Draft {
  return rest;
}
