import type { Env } from "../env.js";
import { MASK, maskText } from "./mask.js";
import { isSecretName } from "./names.js";
import { replaceSecrets, type SecretHandler } from "./patterns.js";
import { withoutScheme } from "./values.js";
import { rewriteSecrets } from "./walk.js";

/** Masks one server's secrets in errors, logs and its stderr. */
export interface Redactor {
  /** Masks the secrets that it knows, and whatever else looks like one. */
  redact(text: string): string;
  /** Masks only those that it knows, for text in which an id must stay readable. */
  redactKnown(text: string): string;
  /** Learns secrets that turn up later, such as a header from a helper or an access token. */
  add(...secrets: string[]): void;
}

/** Masking a shorter value, such as `1` or `true`, would only garble the text. */
const MIN_LENGTH = { certain: 4, possible: 6 };

/** Knows the secrets of an expanded definition, and those in `env`, which the server inherits. */
export function createRedactor(definition: object = {}, env: Env = {}): Redactor {
  const known = new Set<string>();
  const learn: SecretHandler = (secret, certain) => {
    if (secret.length < (certain ? MIN_LENGTH.certain : MIN_LENGTH.possible)) return secret;
    known.add(secret).add(JSON.stringify(secret).slice(1, -1)).add(encodeURIComponent(secret.toWellFormed()));
    // A key spans lines, and a log may hold only some of them.
    if (secret.includes("\n"))
      for (const line of secret.split(/\r?\n/)) if (line.length >= 16) known.add(line);
    return secret;
  };

  let scanned = false;
  function scan(): void {
    scanned = true;
    rewriteSecrets(definition, (value, _path, replace) => replace(value, learn));
    for (const [name, value = ""] of Object.entries(env)) {
      if (isSecretName(name)) learn(value, false);
      else replaceSecrets(value, (part, certain) => (certain ? learn(part, false) : part));
    }
  }

  function redactKnown(text: string): string {
    // Most connections never report trouble, so they never pay for the scan.
    if (!scanned) scan();
    const longestFirst = [...known].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  }

  return {
    add(...secrets) {
      for (const secret of secrets) learn(withoutScheme(secret), true);
    },
    redactKnown,
    redact: (text) => maskText(redactKnown(text)),
  };
}
