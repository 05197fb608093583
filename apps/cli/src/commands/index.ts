import type { CommandEntry } from "../command.js";
import { commands as agents } from "./agents/index.js";
import { commands as configure } from "./configure/index.js";
import { commands as exchange } from "./exchange/index.js";
import { commands as gateway } from "./gateway/index.js";
import { commands as inspect } from "./inspect/index.js";
import { commands as serve } from "./serve/index.js";
import { commands as signIn } from "./sign-in/index.js";
import { commands as use } from "./use/index.js";

/** Every command, under its heading in the help. */
export const commandGroups: Record<string, CommandEntry[]> = {
  "Configure servers:": configure,
  "Use servers:": [...use, ...signIn, ...inspect],
  "Serve:": [...gateway, ...serve],
  "Agents:": agents,
  "Other tools:": exchange,
};
