import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { ServerDefinition } from "../entry/schema.js";
import { scriptIndex } from "./shell.js";

const FILE_ENDING =
  /\.([cm]?[jt]s|py|rb|php|sh|jar|db|sqlite3?|duckdb|jsonl?|ya?ml|toml|ini|env|csv|log|txt|md|pem)$/i;

/** Whether a word is a path that depends on the folder, were it used in `folder`. */
export function isRelativePath(word: string, folder: string): boolean {
  if (word === "" || word.length > 1024 || isAbsolute(word) || /^(~|-|\$\{)|^[a-z][\w+]+:/i.test(word))
    return false;
  return isPlainlyRelative(word) || FILE_ENDING.test(word) || existsSync(resolve(folder, word));
}

/** `.`, `..`, and what starts with them. */
export function isPlainlyRelative(word: string): boolean {
  return /^\.\.?($|[/\\])/.test(word);
}

/** Whether an entry would mean something else if it ran anywhere but in `folder`. */
export function hasRelativePath(definition: ServerDefinition, folder: string): boolean {
  const wordsOf = (script: string) => script.split(/[\s"';&|<>()]+/);
  const isPath = (word: string) =>
    // `--db=./x`, Docker's `./x:/data` and `sqlite:///./x`.
    [word, word.replace(/^[^=]*=/, ""), word.replace(/:.*/s, ""), word.replace(/^sqlite:\/\/\//, "")].some(
      (part) => isRelativePath(part, folder),
    );
  if (definition.type !== "stdio") {
    const { headersHelper = "", oauth, tls } = definition;
    return [...wordsOf(headersHelper), oauth?.clientSecretFile ?? "", ...Object.values(tls ?? {})].some(
      isPath,
    );
  }
  const { command, args, env, envFile = "" } = definition;
  const modules = args.flatMap((arg, index) =>
    args[index - 1] === "-m"
      ? [arg.replace(/\..*/, ""), `${arg}.py`].filter((name) => existsSync(resolve(folder, name)))
      : [],
  );
  const words = [
    ...args,
    ...wordsOf(args[scriptIndex(definition)] ?? ""),
    ...Object.values(env).filter((value) => /[./\\]/.test(value)),
    envFile,
  ];
  return modules.length > 0 || (/[/\\]/.test(command) && isPath(command)) || words.some(isPath);
}
