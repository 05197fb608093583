const SWITCH =
  /^(true|false|yes|no|on|off|none|auto|default|(dis|en)abled|required|optional|dev|prod|\d{0,3})$/i;
const METHOD =
  /^(basic|bearer|oauth2?|oidc|interactive|azcli|gcloud|env(var)?|[a-z]+Credential|x-[a-z-]*(key|token))$/i;
const VERSION = /^(latest|=?v?\d+(\.\d+){2})$/;
/** Its password and query are judged by themselves. */
const ADDRESS = /^[a-z][\w+]*:\/\//;

// In functions, since making a pattern with Unicode's classes takes a millisecond, and few starts need one.
const isPunctuation = (value: string) => /^[^\p{L}\p{N}\u{f8ff}]{0,3}$/iu.test(value);
const isPath = (value: string) =>
  /^((\u{f8ff}|~|\.{0,2})\/|([a-z]:|\.{1,2})\\)[\p{L}\p{N}\u{f8ff} _./\\-]+$/iu.test(value);
const isFileName = (value: string) =>
  /^[\p{L}\p{N}_./\\-]+\.(json|pem|key|p8|p12|pfx|txt|ya?ml|toml|env)$/iu.test(value);

/** Whether a value under a secret's name, as `GOOGLE_APPLICATION_CREDENTIALS`, says how or where instead. */
export function isSetting(value: string): boolean {
  if (value.length > 1024) return false;
  // One Base64 key in 64 starts with a slash.
  if (/^\/[A-Za-z0-9/]+$/.test(value) && /\d[A-Za-z]+\d|(?=.{32})(.*?[a-z][A-Z]){3}/.test(value.slice(0, 64)))
    return false;
  if ([SWITCH, METHOD, VERSION, ADDRESS].some((pattern) => pattern.test(value))) return true;
  return !/^[A-Za-z\d][\w-]*$/.test(value) && (isPunctuation(value) || isPath(value) || isFileName(value));
}

const VARIABLE = /^(\$([A-Z_][A-Z0-9_]*|\d|env:\w+|\{[\w-]+(:\?.*|\}))|%[A-Z_][A-Z0-9_]*%|%s)$/;
const COMMAND = /^(\$\(|`)[a-z./~][\w./~-]*(\s|[)`]?$)/;

/** Whether a value is code that fetches the secret, in a POSIX shell, cmd.exe, PowerShell or `printf`. */
export function isSubstitution(value: string): boolean {
  const code = withoutScheme(value);
  return VARIABLE.test(code) || COMMAND.test(code);
}

/** A header's value, less its authorization scheme. */
export function withoutScheme(value: string): string {
  return value.replace(/^(Bearer|Basic|Token) +/i, "");
}

const KNOWN_PREFIX =
  /^([sr]k_(live|test)_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|xapp-|A[KS]IA[A-Z0-9]{12}|AIza|ya29\.|ntn_|npm_[A-Za-z0-9]{20}|sbp_|figd_|lin_api_|tvly-|pplx-|ctx7sk|dapi\d|eyJ)/;
/** These also start ordinary names, such as `hf_server.py`, which have no capital and few digits. */
const SHARED_PREFIX = /^(sk-|hf_|secret_).*([A-Z]|\d\D*\d\D*\d)/;

/** A well-known token prefix is certain. A long random-looking word may just be an id. */
export function tokenCertainty(word: string): boolean | undefined {
  if (KNOWN_PREFIX.test(word) || SHARED_PREFIX.test(word.slice(0, 256))) return true;
  const isUuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(word);
  const runs = word.match(/[A-Za-z0-9]{20,}/g) ?? [];
  return isUuid || runs.some((run) => /\d[A-Za-z]+\d/.test(run.slice(0, 256))) ? false : undefined;
}

/** Whether a word too short for `tokenCertainty` mixes letters and digits as no name does. */
export function isShortKey(word: string): boolean {
  if (!/^[A-Za-z\d]{8,64}$/.test(word)) return false;
  const changes = word.match(/\d(?=\D)|\D(?=\d)/g)?.length ?? 0;
  return changes >= (/[a-z]/.test(word) && /.[A-Z]/.test(word) ? 3 : 4);
}

const PLAIN_WORD =
  /^(trace|debug|verbose|info|warn(ing)?|error|silent|production|development|staging|test|stdio|https?|sse|json|utf-?8|localhost|\d{1,5})$/i;
const PLAIN_NAME =
  /(^|[_-])(level|mode|env|region|zone|host(name)?|port|dir|path|file|lang|locale|tz|timezone|format|model|provider|transport|timeout|toolsets?|tools|type|accept|agent|version|limit|size|name|user(name)?|email)$/i;

/** Whether a variable's or a header's value is plainly no secret, by what it is or by its name. */
export function isPlainSetting(name: string, value: string): boolean {
  return isSetting(value) || PLAIN_WORD.test(value) || PLAIN_NAME.test(name);
}

/** Whether a value is a path on this machine, where a hash is part of a name. */
export function isLocalPath(value: string): boolean {
  return /^([~.]{0,2}|\u{f8ff}|[a-z]:)[/\\].*[/\\.]/isu.test(value.slice(0, 1024)) && !/[+=]/.test(value);
}
