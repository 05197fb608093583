import type { LogSettings } from "@mcpyard/config/settings";
import type { PolicyOptions } from "@mcpyard/policy";

export interface OversightOptions extends PolicyOptions {
  /** Used instead of the user config's `log`. */
  log?: LogSettings | undefined;
}
