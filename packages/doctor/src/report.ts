import type { ConnectionState } from "@mcpyard/client";
import type { ConfigFile } from "@mcpyard/config";
import type { Remedy } from "@mcpyard/core";
import type { ServerSummary } from "@mcpyard/trust";

/** `error`: something is broken or unsafe. `warning`: probably not what was meant. `info`: as chosen. */
export type Severity = "error" | "warning" | "info";

/** What a finding is about. Branch on this, and not on its message. */
export type FindingKind =
  | "file-problem"
  | "file-not-read"
  | "file-mode"
  | "setting-problem"
  | "server-unknown"
  | "other-project"
  | "entry-invalid"
  | "entry-warning"
  | "timeout-ignored"
  | "keys-ignored"
  | "literal-secret"
  | "pending"
  | "rejected"
  | "disabled"
  | "shadowed"
  | "variable-unset"
  | "command-not-found"
  | "start-failed"
  | "listing-failed"
  | "sign-in-needed"
  | "scopes-missing"
  | "slow-start"
  | "stray-stdout"
  | "no-tools"
  | "policy-invalid"
  | "pin-drift"
  | "sandbox-refusal"
  | "shared"
  | "tools-changed"
  | "tools-denied"
  | "tools-hidden"
  | "tools-excluded"
  | "tools-repaired"
  | "tools-renamed"
  | "offered-twice"
  | "goes-around"
  | "bridge-fault"
  | "stale-rule"
  | "token-cost";

/** One thing that is wrong or worth knowing. It holds no secret, but escape it for a terminal. */
export interface Finding {
  readonly kind: FindingKind;
  readonly severity: Severity;
  readonly server?: string | undefined;
  /** The file that it concerns. */
  readonly source?: string | undefined;
  readonly line?: number | undefined;
  readonly message: string;
  /** What supports it, such as the server's last words or the tools concerned. */
  readonly evidence?: readonly string[] | undefined;
  readonly fix: string;
  /** The fix as data, where a command or an option is one. */
  readonly remedy?: Remedy | undefined;
}

/** A config file, and how many servers it has. */
export interface FileReport extends ConfigFile {
  /** How many entries it gives this project. */
  readonly servers: number;
}

/** What starting a server has shown. */
export interface Checkup {
  readonly state: ConnectionState;
  readonly startMs?: number | undefined;
  readonly protocolVersion?: string | undefined;
  /** Only for a server that has, or wants, an OAuth sign-in. */
  readonly signIn?: "signed-in" | "signed-out" | "expired" | undefined;
  readonly tools?: number | undefined;
  /** About how much of a model's context its tools take. */
  readonly tokens?: number | undefined;
  /** The end of what it wrote there, with secrets masked. */
  readonly stderr: string;
}

/** An entry, and what came of starting it. */
export interface ServerReport extends ServerSummary {
  /** Absent for an entry that may not run. */
  readonly checkup?: Checkup | undefined;
}

/** What `mcpyard doctor --json` prints. */
export interface Report {
  /** Whether there is no finding of severity `error`. */
  readonly ok: boolean;
  readonly project: string;
  readonly files: readonly FileReport[];
  readonly servers: readonly ServerReport[];
  /** Errors first. */
  readonly findings: readonly Finding[];
}
