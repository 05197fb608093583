const SECRET_ENDING =
  /(token|secret|passw(or)?d|pass(phrase|code)|credentials?|(api|access|secret|private)key|api_?keys|dbpass|cookie|signature|authorization|mnemonic|seed_phrase|(^|_)(key|auth|pass|pwd?|pat|pin|otp|totp|salt|sig|bearer|jwt|dsn))(_(id|value|base|base64|b64|json|header|string|prod|production|staging|dev|test|\d+))?$/;

const SECRET_INSIDE = /(^|_)(token|secret|password|api_?key)_/;

const ABOUT_A_SECRET =
  /_(file|path|dir|url|uri|endpoint|address|names?|type|limit|budget|threshold|interval|timeout|env|var|ttl|count|mode|cmd|command|stdin|expiry|length|scopes?|source|storage|store|manager|vault|region|prefix)(_|$)/;

/** Switches, and the keys of an index or a tracker. */
const NO_SECRET =
  /^_*(no|skip|disable|enable|use)_|(^|_)(max_token|(require|with|omit)_auth|(space|sort|partition|cache|issue|routing|public|publishable)_key|(^_*|jira_|sonar_|sonarqube_)project_key)$/;

/** Whether a variable, header, flag or key is named like a secret. `TOKEN_FILE` and `MAX_TOKENS` are not. */
export function isSecretName(name: string): boolean {
  if (name === "-k") return true;
  const end = name.slice(-128);
  // Most names need no closer look.
  if (
    !/tok|secr|pass|pat(?!h(?!ea))|pw|pin|otp|salt|cred|key|cook|sig|auth|mnem|seed|bear|jwt|dsn/i.test(end)
  )
    return false;
  if (/^(OLD)?PWD$/.test(name)) return false;
  const words = end
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_");
  if (NO_SECRET.test(words)) return false;
  return SECRET_ENDING.test(words) || (SECRET_INSIDE.test(words) && !ABOUT_A_SECRET.test(words));
}

const IDENTIFIER =
  /(^|[^a-z])(ids?|[ug]uid|ref|sha\d*|rev(ision)?|commit|hash|digest|checksum|fingerprint|version|address|(tenant|subscription|project|workspace|account|org(ani[sz]ation)?|team|database|space|page|folder|drive|sheet|bucket|environment|agent|gateway)s?)[^a-z]{0,4}$/;

/** Whether what comes before a random-looking word says that it only identifies something. */
export function namesAnId(label: string): boolean {
  return IDENTIFIER.test(
    label
      .slice(-64)
      .replace(/([a-z\d])([A-Z])/g, "$1_$2")
      .toLowerCase(),
  );
}
