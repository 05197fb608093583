import type { ResolvedServer } from "@mcpyard/config";
import type { ApprovedServer } from "@mcpyard/trust";
import type { Settings } from "../options.js";
import type { Launch } from "../oversight/confinement.js";
import type { ProcessOutput } from "../stdio/output.js";

/** One start of one server. */
export interface Target {
  readonly server: ApprovedServer;
  readonly resolved: ResolvedServer;
  readonly settings: Settings;
  /** Starts its process, where that is confined. */
  readonly launch?: Launch | undefined;
  readonly output: ProcessOutput;
  /** Aborted, with the error to report, when the start is given up or the session is ended. */
  readonly signal: AbortSignal;
}
