import { isRecord, mapValues } from "../json.js";
import { isSecretName } from "./names.js";
import { isPasswordOf, replaceSecrets, type SecretHandler } from "./patterns.js";
import { isSetting, isShortKey, isSubstitution, withoutScheme } from "./values.js";

type Finder = (text: string, handle: SecretHandler) => string;

/** Turns one value into what `replace` leaves of it. It lets a caller shield `${…}` references. */
export type ValueRewriter = (value: string, path: readonly string[], replace: Finder) => string;

const CARRIES_PAIR = /^(-e|--env|-H|--headers?)$/;

/** Visits every text of an entry, each with the way to find the secrets in a text that stands there. */
export function rewriteSecrets<T>(entry: T, rewrite: ValueRewriter): T {
  function visit(value: unknown, path: string[], finder?: Finder): unknown {
    if (Array.isArray(value)) {
      const hasUser = value.some((item) =>
        /^(-u|--user(name)?)$/i.test(`${typeof item === "string" && item}`),
      );
      return value.map((item, index) =>
        visit(item, [...path, `${index}`], (text, handle) =>
          inArgument(text, flagBefore(value, index), hasUser, handle),
        ),
      );
    }
    if (isRecord(value)) return mapValues(value, (item, key) => visit(item, [...path, key]));
    return typeof value === "string"
      ? rewrite(value, path, finderByKey(path) ?? finder ?? inLoneWord)
      : value;
  }
  return visit(entry, []) as T;
}

const inLoneWord: Finder = (text, handle) => inArgument(text, "", false, handle);

function finderByKey(path: string[]): Finder | undefined {
  const [first = "", key = ""] = [path[0], path.at(-1)];
  if (key === "clientId" || first === "includeTools" || first === "excludeTools") return (text) => text;
  if (first === "env" || first === "headers" || isSecretName(key))
    return (text, handle) => wholeValue(text, key, handle);
  if (!/^_?(description|comment|notes?)$/.test(key)) return undefined;
  // Prose says "API key: get one at…".
  return (text, handle) => replaceSecrets(text, (part, certain) => handle(part, certain && /\d/.test(part)));
}

/** What names the argument at `index`: its flag, or the header in mcp-proxy's `--headers NAME VALUE`. */
function flagBefore(args: readonly unknown[], index: number): string {
  const previous = args[index - 1];
  if (typeof previous !== "string" || !/^[\w-]+$/.test(previous)) return "";
  return previous.startsWith("-") || /^(-H|--headers)$/.test(`${args[index - 2]}`) ? previous : "";
}

function inArgument(text: string, flag: string, hasUser: boolean, handle: SecretHandler): string {
  if (isSecretName(flag) && !/^(--[a-z][a-z\d-]*(=|$)|-[a-z]$)/.test(text))
    return wholeValue(text, flag, handle);
  if (/^(-u|--user)$/.test(flag))
    return text.replace(/(?<=:).+/s, (password) =>
      handle(password, isPasswordOf(text.slice(0, text.indexOf(":")), password)),
    );
  // Beside a user name it is the password, unless it is a port.
  if (flag === "-p" && hasUser && !/^[\d.:]+$/.test(text)) return handle(text, false);
  if (/^-[a-z]$/i.test(flag) && isShortKey(text)) return handle(text, false);
  // One argument is one value, so the secret runs to its end.
  const [, head = "", name = "", value = ""] = /^(-{0,2}([\w.-]+)(?:=|: ?(?!\/\/)))(.+)$/s.exec(text) ?? [];
  if (/^--(env|headers?)=$/.test(head) && !CARRIES_PAIR.test(flag))
    return head + inArgument(value, head.slice(0, -1), hasUser, handle);
  // `TOKEN=$(cat file) run` is a script, where a value ends with its word.
  const isScript = flag === "-c" || flag === "-lc";
  const carriesValue =
    head && ((isSecretName(name) && !(isScript && /\s/.test(value))) || CARRIES_PAIR.test(flag));
  return carriesValue ? head + wholeValue(value, name, handle) : replaceSecrets(text, handle);
}

/** A value that is masked whole, bar an authorization scheme. */
function wholeValue(text: string, name: string, handle: SecretHandler): string {
  const value = withoutScheme(text);
  const scheme = text.slice(0, text.length - value.length);
  const certain = !isSubstitution(value) && (scheme !== "" || (isSecretName(name) && !isSetting(value)));
  replaceSecrets(value, (part, partIsCertain) => {
    // The parts are reported too, since a server may log a connection string's password alone.
    if (partIsCertain) handle(part, true);
    return part;
  });
  return scheme + handle(value, certain);
}
