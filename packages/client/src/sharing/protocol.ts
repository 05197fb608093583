// What callers and the keeper, the background process that holds shared servers, say to each other.
import type { Scope } from "@mcpyard/config";
import type { StartPlan } from "@mcpyard/sandbox/start";
import type { ClientCapabilities, Root } from "@modelcontextprotocol/client";

/** Raise it with any change below. `hello` itself must never change: it is how another release is told to go. */
export const PROTOCOL = 1;

/** A server that no caller has been connected to for this long is stopped. */
export const IDLE_MS = 30 * 60_000;

/** Which entry a process was started for. */
export interface Origin {
  readonly name: string;
  readonly scope: Scope;
  /** The root of the project. */
  readonly project: string;
}

/** All that the keeper needs in order to find a server's process, or to start it. It holds secrets. */
export interface Wanted extends Origin {
  /** The same for entries that resolve alike. */
  readonly key: string;
  /** Changes when the entry, or the policy that it starts under, is edited. */
  readonly digest: string;
  readonly folder: string;
  /** A hash of each thing that `key` is made of, under the words that name it. */
  readonly traits: Readonly<Record<string, string>>;
  readonly plan: StartPlan;
  readonly roots: readonly Root[];
  /** What an older server is offered, for life. */
  readonly offer: ClientCapabilities;
  readonly maxMessageBytes: number;
}

/** A shared server's process. */
export interface SharedProcess extends Origin {
  /** The same for entries that resolve alike. */
  readonly key: string;
  readonly pid: number | undefined;
  /** That of the background process which holds it. */
  readonly keeperPid: number;
  readonly folder: string;
  readonly startedAt: string;
  /** How many commands, agents and hosts are connected to it. */
  readonly callers: number;
  /** When it is stopped, unless a caller comes. */
  readonly stopsAt: string | undefined;
}

/** Chooses shared processes: each key that is given must match. `instance` stands for one life of one process. */
export type Selection = { readonly [Key in keyof Origin]?: Origin[Key] | undefined } & {
  readonly instance?: string | undefined;
};

export type Order =
  /** With a `version`, an older keeper makes way. */
  | { type: "hello"; protocol: number; version?: string | undefined; pass?: string | undefined }
  | { type: "attach"; wanted: Wanted }
  /** The caller's handshake is done, so others may come. */
  | { type: "opened" }
  | { type: "list" }
  | { type: "stop"; selection: Selection };

export interface Attachment {
  pid: number | undefined;
  instance: string;
  /** Unset for the caller that it was started for, which does the handshake. */
  era: "legacy" | "modern" | undefined;
  /** Why it was started beside another process of that entry in that project. */
  differences: string[];
}

export type Report =
  | { type: "welcome"; proof: string }
  | ({ type: "attached" } & Attachment)
  | { type: "processes"; processes: SharedProcess[] }
  | { type: "stderr" | "stray"; text: string }
  | { type: "refusal"; host: string }
  | { type: "declined" }
  | { type: "tooLarge"; id: number }
  /** `fault` is why it could not be started. */
  | {
      type: "exit";
      code: number | null;
      signal: NodeJS.Signals | null;
      fault?: { code?: string; message: string };
    }
  /** `how` and `limit` each finish a sentence that begins with the server's name. */
  | { type: "stopped"; how: string }
  | { type: "overLimit"; limit: string };
