import { realpathSync } from "node:fs";
import { delimiter, isAbsolute } from "node:path";
import type { ResolvedServer, StdioDefinition } from "@mcpyard/config";
import { quietly } from "@mcpyard/core";
import { matchesPattern, POLICY_VARIABLE } from "@mcpyard/policy";

/** Variables that tell one terminal, shell or agent session from another, and say nothing of how a server should act. */
const OF_THE_SESSION = new RegExp(
  `^(${[
    // Shells
    "_|__.*|PWD|OLDPWD|SHLVL|PS[0-4]|PROMPT(_COMMAND)?|COLUMNS|LINES|LS_COLORS|LSCOLORS|HIST\\w+|BASH_FUNC_.*",
    "DIRENV_\\w+|STARSHIP_\\w+|ATUIN_\\w+|POSH_\\w+|P9K_\\w+|_P9K_\\w+|FNM_MULTISHELL_PATH|=.*",
    // Terminals
    "TERM(_\\w+|INFO|INFO_DIRS|CAP)?|COLORTERM|COLORFGBG|(NO|FORCE)_COLOR|CLICOLOR(_FORCE)?|(GPG_)?TTY|WINDOWID|LC_TERMINAL\\w*",
    "(TMUX|ZELLIJ|ITERM|KITTY|WEZTERM|ALACRITTY|GHOSTTY|KONSOLE|GNOME_TERMINAL|VTE|WT|WARP|TILIX|TERMINATOR)(_\\w+)?",
    "STY|WINDOW|TERMINAL_EMULATOR|SHELL_SESSION_ID|SECURITYSESSIONID|XPC_\\w+|SESSIONNAME|WSL_INTEROP",
    // Logins and desktops
    "SSH_(CLIENT|CONNECTION|TTY)|XDG_(SESSION_ID|VTNR|ACTIVATION_TOKEN)|DESKTOP_STARTUP_ID|GIO_LAUNCHED_\\w+",
    "INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|MANAGERPID|MEMORY_PRESSURE_\\w+",
    // Editors and agents
    "(VSCODE|CURSOR)_\\w+|NVIM|INSIDE_EMACS|GIT_EDITOR|(GIT_|GH_)?PAGER|COREPACK_ENABLE_AUTO_PIN|TRACE(PARENT|STATE)",
    "(AI_)?AGENT|CLAUDECODE|CLAUDE_(?!PROJECT_DIR|CONFIG_DIR|CODE_USE_|CODE_OAUTH_TOKEN)\\w+|GEMINI_CLI",
    "CODEX_(THREAD_ID|SESSION_ID|CI|MANAGED_\\w+)|OPENCODE(_(PID|CONFIG_CONTENT|PERMISSION|DISABLE_\\w+|RUN_ID|PROCESS_ROLE))?",
    ...(process.platform === "win32" ? [] : ["NoDefaultCurrentDirectoryInExePath"]),
    // Package scripts, and ours
    "npm_(lifecycle_\\w+|package_\\w+|command|execpath|node_execpath|config_(user_agent|local_prefix))|INIT_CWD|MCPYARD_(?!CREDENTIAL_STORE$)\\w+",
  ].join("|")})$`,
);

/** Codex puts folders of its own on PATH, one of them new in each session. */
const SESSION_FOLDER = /[/\\]codex-(arg0\w+|path)$/;

/**
 * A shared server outlives the terminal that started it, so it gets none of that one's variables unless its entry
 * sets or lists them. Every other variable reaches it, and so decides who shares it.
 */
export function withoutSession(resolved: ResolvedServer, isOfProject: boolean): ResolvedServer {
  const { args, env: own, inheritEnv } = resolved.definition as StdioDefinition;
  const listed = Array.isArray(inheritEnv) ? [...inheritEnv] : [];
  // The agents that our harness starts stay bound by the profile and the depth of its caller.
  if (args.includes("harness")) listed.push(POLICY_VARIABLE, "MCPYARD_DEPTH");
  const isDropped = (name: string) =>
    OF_THE_SESSION.test(name) || (name === "CLAUDE_PROJECT_DIR" && !isOfProject);
  const variables = Object.entries(resolved.env)
    .filter(
      ([name]) =>
        !isDropped(name) || Object.hasOwn(own, name) || listed.some((glob) => matchesPattern(glob, name)),
    )
    .map(([name, value]) => [name, isPath(name) ? withoutSessionFolders(value) : value]);
  return { ...resolved, env: Object.fromEntries(variables) };
}

const isPath = (name: string) => /^PATH$/i.test(name);

function withoutSessionFolders(path: string): string {
  return path
    .split(delimiter)
    .filter((folder) => !SESSION_FOLDER.test(folder))
    .join(delimiter);
}

/** A variable's value, as far as it matters. Nested shells repeat folders on PATH, and fnm links one for each shell. */
export function meaningOf(name: string, value: string): string {
  if (!isPath(name)) return value;
  const real = (folder: string) =>
    isAbsolute(folder) ? (quietly(() => realpathSync.native(folder)) ?? []) : folder;
  return [...new Set(value.split(delimiter).flatMap(real))].join(delimiter);
}
