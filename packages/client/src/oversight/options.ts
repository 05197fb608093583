import type { LogSettings } from "@mcpyard/config/settings";
import type { PolicyOptions } from "@mcpyard/policy";
import type { OnInstall } from "./launch.js";

/** The rules and the log that every call passes. */
export interface OversightOptions extends PolicyOptions {
  /** Used instead of the user config's `log`. */
  log?: LogSettings | undefined;
  /** Follows the install of a server's package, which comes before its start and outside `startTimeoutMs`. */
  onInstall?: OnInstall | undefined;
}
