import type { ServerState } from "@mcpyard/trust";
import type { Style } from "../../terminal/style.js";

export const STATE_STYLES: Record<ServerState, Style> = {
  enabled: "green",
  pending: "yellow",
  rejected: "red",
  invalid: "red",
  disabled: "dim",
  shadowed: "dim",
};
