import type { Line, Suggestion } from "./line.js";

// Each script sends two things to `completion --answer`: the text that the shell will replace (only
// bash needs to say), then the line. It gets back `files`, or `words` and one a line. No script
// evaluates what it gets back, because a repository chooses its servers' names.

interface Shell {
  readonly script: string;
  format(suggestion: Suggestion, line: Line, replaced: string): string;
}

const bash: Shell = {
  script: `_mcpyard() {
  local kind word
  COMPREPLY=()
  {
    IFS= read -r kind
    while IFS= read -r word; do COMPREPLY+=("$word"); done
  } < <(printf '%s\\n' "$2" "\${COMP_LINE:0:COMP_POINT}" | command mcpyard completion bash --answer 2>/dev/null)
  if [[ $kind == files ]]; then compopt -o default 2>/dev/null; fi
  return 0
}
complete -F _mcpyard mcpyard`,
  // Bash inserts the text as it is, and only in place of what follows the last quote, "=" or ":".
  format: ({ value }, { current, quote }, replaced) =>
    replaced.replace(/(?<!\\)((\\\\)*)\\$/, quote === "'" ? "$&" : "$1") +
    quoteForBash(value.slice(current.length), quote),
};

function quoteForBash(text: string, quote: Line["quote"]): string {
  if (quote === "'") return text.replaceAll("'", "'\\''");
  if (quote === '"') return text.replace(/[$`"\\]/g, "\\$&").replaceAll("!", '"\\!"');
  return text.replace(/[^\w@%+=:,./\u0080-\u{10ffff}-]/gu, "\\$&");
}

const zsh: Shell = {
  script: `#compdef mcpyard
_mcpyard() {
  local -a answer
  answer=("\${(@f)$(printf '\\n%s\\n' "\${words[1,CURRENT-1]} $QIPREFIX$PREFIX" | command mcpyard completion zsh --answer 2>/dev/null)}")
  if [[ $answer[1] == files ]]; then
    compset -P 1 '--*='
    _files
  else
    shift answer
    _describe mcpyard answer
  fi
}
if [[ $funcstack[1] == _mcpyard ]]; then _mcpyard "$@"; else compdef _mcpyard mcpyard; fi`,
  format: ({ value, about }) => `${value.replace(/[\\:]/g, "\\$&")}${about ? `:${about}` : ""}`,
};

const fish: Shell = {
  script: `function __mcpyard_complete
    set -l answer (begin; echo; commandline -cp; end | command mcpyard completion fish --answer 2>/dev/null)
    if test "$answer[1]" = files
        __fish_complete_path (commandline -ct | string replace -r -- '^--[^=]*=' '')
    else
        printf '%s\\n' $answer[2..]
    end
end
complete -c mcpyard -f -a '(__mcpyard_complete)'`,
  format: ({ value, about }) => `${value}\t${about ?? ""}`,
};

export const SHELLS = { bash, zsh, fish };

export type ShellName = keyof typeof SHELLS;
