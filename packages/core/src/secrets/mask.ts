import { parseTemplate, type Reference } from "../template.js";
import { isSecretName } from "./names.js";
import { REFERENCE_MARK, replaceSecrets, type SecretHandler } from "./patterns.js";
import { rewriteSecrets, type ValueRewriter } from "./walk.js";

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

/** Where an entry holds a secret itself, not a reference to one: `["env.API_KEY", "args.2"]`. */
export function literalSecrets(entry: object): string[] {
  const places = new Set<string>();
  const record = aroundReferences((path) => (secret, certain) => {
    if (certain) places.add(path.join("."));
    return secret;
  });
  rewriteSecrets(entry, record);
  return [...places];
}
