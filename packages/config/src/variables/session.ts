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

/** Whether a variable tells one terminal, shell or agent session from another, and says nothing of how a server should act. */
export function isOfSession(name: string): boolean {
  return OF_THE_SESSION.test(name);
}
