import type { Format } from "../format.js";
import { claude } from "./claude.js";
import { claudeDesktop } from "./claude-desktop.js";
import { codex } from "./codex.js";
import { cursor, vscode } from "./editors.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";
import { windsurf } from "./windsurf.js";

/** The clients whose config can be imported and exported. */
export const CLIENTS = [
  "claude",
  "claude-desktop",
  "cursor",
  "vscode",
  "codex",
  "gemini",
  "opencode",
  "windsurf",
] as const;

/** Another client whose config can be read and written. */
export type ClientName = (typeof CLIENTS)[number];

export const FORMATS: Readonly<Record<ClientName, Format>> = {
  claude,
  "claude-desktop": claudeDesktop,
  cursor,
  vscode,
  codex,
  gemini,
  opencode,
  windsurf,
};
