import { isSecretName } from "./names.js";
import { isSetting, isShortKey, isSubstitution, tokenCertainty, withoutScheme } from "./values.js";

/** Stands in for a `${…}` reference while text is searched, so that no pattern splits one. */
export const REFERENCE_MARK = "\u{f8ff}";

/** `certain` is false for values that are masked only because of where they stand. */
export type SecretHandler = (secret: string, certain: boolean) => string;

// Each pattern starts at a word boundary and has no ambiguous repeat, so a search takes linear time.
const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,32}PRIVATE KEY-----)([\w\s+/=\\]+)/g;
/** A URL that starts the text is one value, so its password may hold a quote or a space. */
const URL_IN_TEXT =
  /(?<![\w+.-])([a-z][\w+.-]{0,31}:\/\/|\u{f8ff}(?=[/?]))((?<=^[\w+.-]{1,32}:\/\/)(?:[^/\n]*@)?\S*|[^\s"'<>]*)/giu;
/** `curl -u user:password`, Go's `user:password@tcp(host)` and Oracle's `user/password@host:1521`. */
const LOGIN =
  /(?<=(?:^| )(?:-u |--user[ =])["']?)([\w.@-]{1,64}):([^\s"']+)|(?<![^\s="':])([\w.-]{1,64})[:/]([^\s@/]{1,256})(?=@(?:tcp\(|unix\(|\/\/|[\w.-]{1,256}:\d{2,5}(?![\w.-])))/g;
const NAME_THEN_VALUE =
  /(?<![\w.-])(--?)?([A-Za-z_][\w.-]*)(\\?["']\s{0,16}[=:][\s[]{0,16}|[ \t]?[=:][ \t]{0,16}| {1,16})/g;
const QUOTED_VALUE = /"([^"\\]*(?:\\.[^"\\]*){0,256})|'([^']*)|\\"([^"\\]*(?:\\[^"][^"\\]*){0,256})/y;
const BARE_VALUE = /(?:(?:Bearer|Basic|Token) +)?([^\s"';&,]+)/iy;
const FLAG_VALUE = /(?:(?:Bearer|Basic|Token) +)?([^\s"';]+)/iy;
const BEARER = /\b(Bearer +)([^\s"',;]{6,})/g;
/** What follows `@` or `sha256:` pins a version. */
const LONG_WORD = /(?<![\w.+@-]|==|sha256:)[\w.+-]{12,}=*/g;

/** Passes each secret-looking part of free text, such as an argument or a log line, through `handle`. */
export function replaceSecrets(text: string, handleAny: SecretHandler): string {
  const handle: SecretHandler = (part, certain) => (isSubstitution(part) ? part : handleAny(part, certain));
  // Most arguments are one plain word.
  const rest = /[\s=:@\u{f8ff}]/u.test(text) ? replaceByPlace(text, handle) : text;
  return rest.replace(LONG_WORD, (word) => {
    const certain = tokenCertainty(word);
    return certain === undefined ? word : handle(word, certain);
  });
}

/** Each pattern is tried only where its plainest part is, since compiling them all costs more than a short command. */
function replaceByPlace(given: string, handle: SecretHandler): string {
  let text = given;
  if (text.includes("-----BEGIN "))
    text = text.replace(PRIVATE_KEY, (_, head: string, body: string) => head + handle(body, true));
  if (text.includes("://") || text.includes(REFERENCE_MARK))
    text = text.replace(
      URL_IN_TEXT,
      (_, start: string, rest: string) => start + replaceInUrl(start, rest, handle),
    );
  if (text.includes("@") || text.includes("-u"))
    text = text.replace(LOGIN, (all, flagUser, flagPassword, user = flagUser, password = flagPassword) => {
      return all.slice(0, -password.length) + handle(password, isPasswordOf(user, password));
    });
  text = replaceNamedValues(text, handle);
  if (!text.includes("Bearer ")) return text;
  return text.replace(BEARER, (all, scheme: string, token: string) =>
    /^[a-z]+\.?$/.test(token) ? all : scheme + handle(token, true),
  );
}

/** Docker's `--user` takes `node:node` or `1000:100`. */
export function isPasswordOf(user: string, password: string): boolean {
  return password !== user && !/^\d{1,5}$/.test(password);
}

/** `rest` is what follows the scheme. */
function replaceInUrl(scheme: string, rest: string, handle: SecretHandler): string {
  const at = endOfUser(scheme, rest);
  const colon = rest.indexOf(":");
  const location = rest.slice(at + 1);
  let user = "";
  if (at !== -1 && colon !== -1 && colon < at) {
    const [name, password] = [rest.slice(0, colon), rest.slice(colon + 1, at)];
    // As in `postgres:postgres@localhost`, the default of a development database.
    const isDefault = name === password && /^(localhost|127\.0\.0\.1)($|[:/])/.test(location);
    user = `${name}:${handle(password, !isDefault)}@`;
  } else if (at !== -1) user = `${rest.startsWith("git@") ? "git" : handle(rest.slice(0, at), false)}@`;
  const queryStart = location.search(/[?#]|$/);
  const path = location
    .slice(0, queryStart)
    .replace(
      /(\/services\/T\w{1,16}\/B\w{1,16}\/|\/api\/webhooks\/\d{1,24}\/)([^/]+)/,
      (_, hook, key) => hook + handle(key, true),
    )
    .replace(/(?<=\/(?:keys?|api-?_?key|tokens?|secrets?)\/)(?!(?:mcp|sse|v\d+)(?:\/|$))[\w-]{4,}/gi, (key) =>
      handle(key, /\d/.test(key)),
    )
    .replace(/(?<=\/)\w{8,19}(?=\/|$)/g, (segment) =>
      isShortKey(segment) ? handle(segment, false) : segment,
    );
  const query = location
    .slice(queryStart)
    .replace(/([?&#])([^&#=]*=)?([^&#]*)/g, (all, lead: string, key = "", value: string) =>
      value && key !== "subdirectory="
        ? lead + key + handle(value, isSecretName(key.slice(0, -1)) && !isSetting(value))
        : all,
    );
  return user + path + query;
}

/** Where the `@` after a URL's user is, or -1. People paste passwords that hold `/?#@` without encoding them. */
function endOfUser(scheme: string, rest: string): number {
  // Only a web or repository address has a use for `@` in its path.
  const mayHavePathAt = /http|ws|git|ssh|file|oci|docker|^\u{f8ff}/iu.test(scheme);
  const lastAt = rest.lastIndexOf("@", rest.search(mayHavePathAt ? /[/?#]|$/ : /\?|$/));
  if (lastAt !== -1) return lastAt;
  return /^[^/?#:[]*:(?![\d\u{f8ff}]*([/?#]|$))/u.test(rest) ? rest.lastIndexOf("@") : -1;
}

/** `--token x`, `API_KEY=x`, `Authorization: Bearer x`, `"password": "x"`. */
function replaceNamedValues(text: string, handle: SecretHandler): string {
  let result = "";
  let done = 0;
  const isScript = text.includes(" ");
  for (const found of text.matchAll(NAME_THEN_VALUE)) {
    const { 0: head, 1: dashes, 2: name = "", 3: separator = "", index } = found;
    const isSpaced = separator.trim() === "";
    const isImageTag = separator === ":" && index > 1 && text[index - 1] === "/";
    if (index < done || (isSpaced && !dashes) || isImageTag || !isSecretName(name)) continue;
    const start = index + head.length;
    if (isSpaced && text[start] === "-") continue;
    const pattern = /^\\?"|^'/.test(text.slice(start, start + 2))
      ? QUOTED_VALUE
      : dashes
        ? FLAG_VALUE
        : BARE_VALUE;
    pattern.lastIndex = start;
    const [all, ...groups] = pattern.exec(text) ?? [];
    const secret = groups.find(Boolean);
    if (!all || !secret) continue;
    const end = start + all.length;
    const isVariable = /^\$[a-z_]+$/.test(secret) && isScript;
    const certain = !isVariable && !isSetting(withoutScheme(secret));
    result += text.slice(done, end - secret.length) + handle(secret, certain);
    done = end;
  }
  return result + text.slice(done);
}
