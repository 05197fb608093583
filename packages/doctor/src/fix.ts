import { type App, type CommandRemedy, describeRemedy, remedyCommand } from "@mcpyard/core";
import type { Finding } from "./report.js";

/** The fix that is one of the app's commands. */
export function fixBy(remedy: CommandRemedy, app: App): Pick<Finding, "fix" | "remedy"> {
  return { fix: remedyCommand(remedy, app) ?? describeRemedy(remedy), remedy };
}
