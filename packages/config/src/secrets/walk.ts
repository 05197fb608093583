import { isRecord, mapValues } from "@mcpyard/core";
import { isSecretName, replaceSecrets, type SecretHandler } from "./patterns.js";

/** Turns one value into what `replace` leaves of it. It lets a caller shield `${…}` references. */
export type ValueRewriter = (
  value: string,
  path: readonly string[],
  replace: (text: string, handle: SecretHandler) => string,
) => string;

/** Visits every text of an entry, each with the way to find the secrets in a text that stands there. */
export function rewriteSecrets<T>(entry: T, rewrite: ValueRewriter): T {
  function visit(value: unknown, path: string[], previous?: unknown): unknown {
    if (Array.isArray(value))
      return value.map((item, index) => visit(item, [...path, `${index}`], value[index - 1]));
    if (isRecord(value)) return mapValues(value, (item, key) => visit(item, [...path, key]));
    return typeof value === "string" ? rewrite(value, path, finderFor(path, previous)) : value;
  }
  return visit(entry, []) as T;
}

function finderFor(path: string[], previous: unknown): (text: string, handle: SecretHandler) => string {
  const key = path.at(-1) ?? "";
  if (path[0] === "env" || path[0] === "headers") return (text, handle) => wholeValue(text, key, handle);
  if (key === "clientId" || path[0] === "includeTools" || path[0] === "excludeTools") return (text) => text;
  if (isSecretName(key)) return (text, handle) => wholeValue(text, key, handle);
  const flag = typeof previous === "string" && /^--?[\w-]+$/.test(previous) ? previous : "";
  return (text, handle) => {
    if (isSecretName(flag) && !text.startsWith("--")) return wholeValue(text, flag, handle);
    if (/^(-u|--user)$/.test(flag))
      return text.replace(/(?<=:).+/s, (password) => handle(password, !/^\d+$/.test(password)));
    // One argument is one value, so the secret runs to its end.
    const [, head, name = "", value = ""] = /^(-{0,2}([\w.-]+)(?:=|: ?(?!\/\/)))(.+)$/s.exec(text) ?? [];
    const carriesValue = isSecretName(name) || /^(-e|--env|-H|--headers?)$/.test(flag);
    return head && carriesValue ? head + wholeValue(value, name, handle) : replaceSecrets(text, handle);
  };
}

/** A value that is masked whole, bar an authorization scheme. */
function wholeValue(text: string, name: string, handle: SecretHandler): string {
  const [, scheme = "", value = ""] = /^((?:Bearer|Basic|Token) +)?(.*)$/is.exec(text) ?? [];
  // Switches and file names are settings, even under a name such as GOOGLE_APPLICATION_CREDENTIALS.
  const isSetting = /^(true|false|none|oauth2?|\d{0,3}|(\u{f8ff}|~|\.{0,2})\/[\w ./-]*[./][\w.-]+)$/iu.test(
    value,
  );
  const certain = scheme !== "" || (isSecretName(name) && !isSetting);
  replaceSecrets(value, (part, partIsCertain) => {
    // The parts are reported too, since a server may log a connection string's password alone.
    if (partIsCertain) handle(part, true);
    return part;
  });
  return scheme + handle(value, certain);
}
