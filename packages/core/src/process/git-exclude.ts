// A placeholder is listed in its repository's `info/exclude`, so that git neither shows it nor adds it.
import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { basename, dirname, resolve } from "node:path";
import { PLACEHOLDER_TIME } from "../placeholder.js";

/** A record is this line, which ends with the placeholder's path, and then its pattern. */
const NOTE = "# Stands in for a missing file while a sandbox runs: ";

/** How to run a script that needs only the system's own tools. */
export const SYSTEM_SHELL = { cwd: "/", env: { PATH: "/usr/bin:/bin" } } as const;

/**
 * Defines `relist GIT_FOLDER RECORDS ENDED`, in shell since it must also run once we have been killed. It adds the
 * records, and drops those of files that are now real, or are gone from the folder `ENDED`. A sandbox may have written
 * in the git folder, so no link there is followed.
 */
export const RELIST = `relist() (
  [ -n "$1" ] && cd -P "$1" && mkdir -p info && file=$PWD/info/exclude && cd info && exec 5<. && flock -w 2 5 || exit
  set -C; [ -L exclude ] || [ -e exclude ] || : >exclude
  [ -f exclude ] && exec 4<exclude && [ "$(readlink /proc/self/fd/4)" = "$file" ] || exit
  note="${NOTE}" end='\n' kept=
  while IFS= read -r line || [ -n "$line" ]; do
    case $line in "$note"*)
      path=\${line#"$note"}; IFS= read -r pattern; line=$line$end$pattern
      case $2 in *"$line$end"*) continue; esac
      if [ -e "$path" ]; then [ "$(stat -c %Y "$path")" = ${PLACEHOLDER_TIME} ]; else [ "\${path%/*}" != "$3" ]; fi || continue
    esac
    kept=$kept$line$end
  done <&4
  if [ -z "$kept$2" ]; then rm exclude; rmdir ../info; exit; fi
  fill() { chmod "$(stat -L -c %a /proc/self/fd/4)" /proc/self/fd/6; printf %s "$1" >&6; }
  rm -f exclude.draft; fill "$kept$2" 6>exclude.draft && mv -f exclude.draft exclude || rm -f exclude.draft
)`;

/**
 * Hides the placeholders `paths`, which lie in `folder`, from git, and shows those that have become real files.
 * Returns the repository's git folder, if there is one.
 */
export function relistPlaceholders(folder: string, paths: readonly string[] = []): string | undefined {
  const options = { ...SYSTEM_SHELL, timeout: 5_000, encoding: "utf8" } as const;
  const questions = ["--is-inside-work-tree", "--git-common-dir", "--show-prefix"];
  // The user's own settings say whether to trust a repository that someone else owns.
  const env = { PATH: `${options.env.PATH}:/usr/local/bin`, HOME: homedir() };
  const { stdout } = spawnSync("git", ["-C", folder, "rev-parse", ...questions], { ...options, env });
  const [isInTree, common = "", prefix] = stdout?.split("\n") ?? [];
  if (isInTree !== "true" || folder.includes("\n")) return undefined;
  const records = paths
    .filter((path) => dirname(path) === folder && !path.includes("\n"))
    .map((path) => `${NOTE}${path}\n/${(prefix + basename(path)).replace(/[\\*?[ ]/g, "\\$&")}\n`);
  const gitFolder = resolve(folder, common);
  spawnSync("/bin/sh", ["-c", `${RELIST}; relist "$@"`, "relist", gitFolder, records.join("")], options);
  return gitFolder;
}
