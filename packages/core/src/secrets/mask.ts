import { parseTemplate, type Reference } from "../template.js";
import { isSecretName, namesAnId } from "./names.js";
import { REFERENCE_MARK, replaceSecrets, type SecretHandler } from "./patterns.js";
import { isLocalPath, isPlainSetting, isSetting, isShortKey, tokenCertainty } from "./values.js";
import { rewriteSecrets, type ValueRewriter } from "./walk.js";

/** What stands in place of a secret. */
export const MASK = "***";

/** Gives `handle` only literal text: references stay as written, bar a secret in their fallback. */
function aroundReferences(handlerAt: (path: readonly string[]) => SecretHandler): ValueRewriter {
  const rewrite: ValueRewriter = (value, path, replace) => {
    const handle = handlerAt(path);
    if (!value.includes("${") && !value.includes(REFERENCE_MARK))
      return replace(value, (secret, certain) => secret && handle(secret, certain));
    const template = parseTemplate(value.replaceAll(REFERENCE_MARK, "?"));
    const references = template.filter((part) => typeof part !== "string");
    const marked = template.map((part) => (typeof part === "string" ? part : REFERENCE_MARK)).join("");
    let inSecretPlace = false;
    const replaced = replace(marked, (secret, certain) => {
      const pieces = secret.split(REFERENCE_MARK);
      inSecretPlace ||= certain && pieces.length > 1;
      // Beside a reference, a short word such as "ApiKey" is a label and not the secret itself.
      const isLabel = (piece: string) =>
        pieces.length > 1 && /^\W*$|^[A-Za-z-]{1,16} $|^[a-z_]{1,32}=$/.test(piece);
      const isCertain = (piece: string) => certain && (pieces.length === 1 || /\w{12}/.test(piece));
      return pieces
        .map((piece) => (piece === "" || isLabel(piece) ? piece : handle(piece, isCertain(piece))))
        .join(REFERENCE_MARK);
    });
    return replaced.replaceAll(REFERENCE_MARK, () => {
      const { name, written, fallback } = references.shift() as Reference;
      if (!fallback) return written;
      const start = written.indexOf(":-") + 2;
      const isSecret = inSecretPlace || isSecretName(name);
      const find = isSecret ? (text: string, found: SecretHandler) => found(text, true) : replaceSecrets;
      return `${written.slice(0, start)}${rewrite(written.slice(start, -1), path, find)}}`;
    });
  };
  return rewrite;
}

const maskValue = aroundReferences(() => () => MASK);

/**
 * A definition, or anything shaped like one, that is safe to show: no env or header value, URL
 * password or query value, or secret-looking argument. References show as written.
 */
export function maskDefinition<T extends object>(definition: T): T {
  return rewriteSecrets(definition, maskValue);
}

/** Masks whatever looks like a secret in free text. A server's `Redactor` also knows its actual secrets. */
export function maskText(text: string): string {
  return maskValue(text, [], replaceSecrets);
}

/**
 * Where an entry holds a secret itself, not a reference to one: `["env.API_KEY", "args.2"]`. This is
 * the one test of what may not be shared. A secret is told by its name, its place or its looks.
 */
export function literalSecrets(entry: object): string[] {
  return placesWhere(entry, looksLikeKey);
}

/** `literalSecrets`, and every other masked value that is not plainly a setting. For text that is to be shown. */
export function possibleSecrets(entry: object): string[] {
  return placesWhere(
    entry,
    (part, value, label) =>
      looksLikeKey(part, value, label) ||
      !isPlainSetting(value.slice(0, value.indexOf(part)).replace(/\W+$/, "") || label, part),
  );
}

const verdicts = new Map<string, { value: string; isSecret: boolean }>();

/** Whether a variable of the environment holds a secret. */
export function isSecretVariable(name: string, value: string): boolean {
  const known = verdicts.get(name);
  if (known?.value === value) return known.isSecret;
  // A session's id looks random, and so does part of many a socket's address.
  const isKeyLike = /^[\w.+/-]+=*$/.test(value) && !/SESSION|SOCK|^(XDG|TERM|MCPYARD_GROUP)_|^_/i.test(name);
  const isSecret =
    (isSecretName(name) && (!isSetting(value) || /:\/\/[^/]*@/.test(value))) ||
    placesWhere({ env: { [name]: value } }, (...found) => isKeyLike && looksLikeKey(...found)).length > 0;
  if (verdicts.size >= 4096) verdicts.clear();
  verdicts.set(name, { value, isSecret });
  return isSecret;
}

/** Judges a `part` of `value` that is masked without being certain. `label` is the value's key or flag. */
type Suspicion = (part: string, value: string, label: string) => boolean;

function placesWhere(entry: object, isSecret: Suspicion): string[] {
  const places = new Set<string>();
  const at = (path: readonly string[]) =>
    path.reduce<unknown>((inner, key) => (inner as never)?.[key], entry);
  const record = aroundReferences((path) => (part, certain) => {
    const key = path.at(-1) ?? "";
    const label = /^\d+$/.test(key) ? at([...path.slice(0, -1), `${Number(key) - 1}`]) : key;
    if (certain || (part !== MASK && isSecret(part, `${at(path)}`, `${label ?? ""}`)))
      places.add(path.join("."));
    return part;
  });
  rewriteSecrets(entry, record);
  return [...places];
}

const looksLikeKey: Suspicion = (part, value, label) => {
  if (isLocalPath(value.replace(/^--[\w-]+=|^\$\{\w+\}/, (start) => (start.startsWith("$") ? "~" : ""))))
    return false;
  const word = [...part.slice(0, 4096).matchAll(/(?<![\w.+@-])[\w.+-]{8,}/g)].find(
    ([found]) => tokenCertainty(found) !== undefined || isShortKey(found),
  )?.[0];
  if (word === undefined) return false;
  const before = value.slice(0, value.indexOf(word));
  return (
    !namesAnId(before || label) && !(/^[^:]*$/.test(before) && namesAnId(label)) && !/\.git#$/.test(before)
  );
};
