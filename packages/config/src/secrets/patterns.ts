/** Stands in for a `${…}` reference while text is searched, so that no pattern splits one. */
export const REFERENCE_MARK = "\u{f8ff}";

/** `certain` is false for values that are masked only because of where they stand. */
export type SecretHandler = (secret: string, certain: boolean) => string;

const SECRET_ENDING =
  /(token|secret|passw(or)?d|passphrase|credentials?|apikey|cookie|signature|authorization|(^|_)(key|auth|pass|pwd|pat|sig|bearer|jwt|dsn))(_(id|value|base|base64|b64|json|header|string|\d+))?$/;

/** Whether a variable, header, flag or key is named like a secret. `TOKEN_FILE` and `MAX_TOKENS` are not. */
export function isSecretName(name: string): boolean {
  if (/^(OLD)?PWD$/.test(name)) return false;
  const words = name
    .slice(-128)
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_");
  if (/^_*(no|skip|disable|enable|use)_/.test(words)) return false;
  return (
    SECRET_ENDING.test(words) ||
    (/(^|_)(token|secret|password|api_?key)_/.test(words) && !ABOUT_A_SECRET.test(words))
  );
}

const ABOUT_A_SECRET =
  /_(file|path|dir|url|uri|endpoint|name|names|type|limit|env|var|ttl|count|mode|cmd|command|stdin|expiry|length)(_|$)/;

const KNOWN_TOKEN =
  /^(sk-|[sr]k_(live|test)_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|xapp-|A[KS]IA[A-Z0-9]{12}|AIza|ya29\.|ntn_|secret_|hf_|npm_[A-Za-z0-9]{20}|sbp_|figd_|lin_api_|tvly-|pplx-|ctx7sk|dapi\d|eyJ)/;

/** A well-known token prefix is certain. A long random-looking word may just be an id. */
function tokenCertainty(word: string): boolean | undefined {
  if (KNOWN_TOKEN.test(word)) return true;
  const isUuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(word);
  const runs = word.match(/[A-Za-z0-9]{20,}/g) ?? [];
  return isUuid || runs.some((run) => /\d[A-Za-z]+\d/.test(run.slice(0, 256))) ? false : undefined;
}

// Each pattern starts at a word boundary and has no ambiguous repeat, so a search takes linear time.
const URL_IN_TEXT = /(?<![\w+.-])([a-z][\w+.-]{0,31}:\/\/|\u{f8ff}(?=[/?]))([^\s"'<>]*)/giu;
const NAME_THEN_VALUE = /(?<![\w.-])(--?)?([A-Za-z_][\w.-]*)(\\?["']?[ \t]?[=:][ \t]?| )/g;
const VALUE = /(\\?["'])([^"'\\]*(?:\\[^"'][^"'\\]*)*)|((?:Bearer|Basic|Token) +)?([^\s"';&,]+)/iy;
const BEARER = /\b(Bearer +)([^\s"',;]{6,})/g;
const SHELL_SUBSTITUTION = /^(\$[A-Z_][A-Z0-9_]*$|\$\(|`)/;
const LONG_WORD = /(?<![\w.=+-])[\w.+-]{12,}=*/g;

/** Passes each secret-looking part of free text, such as an argument or a log line, through `handle`. */
export function replaceSecrets(text: string, handleAny: SecretHandler): string {
  const handle: SecretHandler = (part, certain) =>
    SHELL_SUBSTITUTION.test(part) ? part : handleAny(part, certain);
  const withUrls = text.replace(
    URL_IN_TEXT,
    (_, start: string, rest: string) => start + replaceInUrl(rest, handle),
  );
  return replaceNamedValues(withUrls, handle)
    .replace(BEARER, (all, scheme: string, token: string) =>
      /^[a-z]+\.?$/.test(token) ? all : scheme + handle(token, true),
    )
    .replace(LONG_WORD, (word) => {
      const certain = tokenCertainty(word);
      return certain === undefined ? word : handle(word, certain);
    });
}

/** `rest` is what follows the scheme. */
function replaceInUrl(rest: string, handle: SecretHandler): string {
  const authorityEnd = rest.search(/[/?#]|$/);
  const lastAt = rest.lastIndexOf("@", authorityEnd);
  // People paste passwords that hold "/", "?" or "#" without encoding them.
  const at =
    lastAt !== -1 ? lastAt : /^[^/?#:[]*:(?![\d\u{f8ff}]*([/?#]|$))/u.test(rest) ? rest.lastIndexOf("@") : -1;
  const colon = rest.indexOf(":");
  let user = "";
  if (at !== -1 && colon !== -1 && colon < at)
    user = `${rest.slice(0, colon + 1)}${handle(rest.slice(colon + 1, at), true)}@`;
  else if (at !== -1) user = `${rest.startsWith("git@") ? "git" : handle(rest.slice(0, at), false)}@`;
  const location = rest.slice(at + 1);
  const queryStart = location.search(/[?#]|$/);
  const query = location
    .slice(queryStart)
    .replace(/([?&#])([^&#=]*=)?([^&#]*)/g, (all, lead: string, key = "", value: string) =>
      value ? lead + key + handle(value, isSecretName(key.slice(0, -1))) : all,
    );
  return user + location.slice(0, queryStart) + query;
}

/** `--token x`, `API_KEY=x`, `Authorization: Bearer x`, `"password": "x"`. */
function replaceNamedValues(text: string, handle: SecretHandler): string {
  let result = "";
  let done = 0;
  for (const { 0: head, 1: dashes, 2: name = "", 3: separator, index } of text.matchAll(NAME_THEN_VALUE)) {
    if (index < done || (separator === " " && !dashes) || text[index - 1] === "/" || !isSecretName(name))
      continue;
    VALUE.lastIndex = index + head.length;
    const [all, , quoted, , bare] = VALUE.exec(text) ?? [];
    const secret = quoted ?? bare;
    if (!all || !secret || (separator === " " && secret.startsWith("-"))) continue;
    const end = index + head.length + all.length;
    result += text.slice(done, end - secret.length) + handle(secret, true);
    done = end;
  }
  return result + text.slice(done);
}
