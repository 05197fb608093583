import { canonicalJson, isRecord, mapValues, ownValue, setOwn } from "@mcpyard/core";
import { EntryFault } from "./fault.js";
import { withStandardFilters } from "./filters.js";
import type { Transport } from "./schema.js";

type Fields = Record<string, unknown>;

const KEY_ALIASES: Record<string, string> = {
  serverUrl: "url",
  httpUrl: "url",
  baseUrl: "url",
  transport: "type",
  transportType: "type",
  environment: "env",
};

const OAUTH_ALIASES: Record<string, string> = {
  CLIENT_ID: "clientId",
  CLIENT_SECRET: "clientSecret",
  client_id: "clientId",
  client_secret: "clientSecret",
  scope: "scopes",
};

const TRANSPORTS: Record<string, Transport | "remote"> = {
  stdio: "stdio",
  local: "stdio",
  http: "http",
  streamablehttp: "http",
  sse: "sse",
  remote: "remote",
};

/** A well-known runner and plain words, as Cursor takes. Anything else with a space may be a path. */
const COMMAND_LINE = /^(npx|npm|pnpm|bunx?|deno|node|uvx?|pipx|python3?|docker) [\w @./:=+,-]+$/;

/** Whether a value is meant as a server entry, valid or not. */
export function looksLikeEntry(value: unknown): boolean {
  if (!isRecord(value)) return false;
  const telling = ["command", "args", "url", "serverUrl", "httpUrl", "baseUrl", "type"];
  return telling.some((key) => typeof value[key] === "string" || Array.isArray(value[key]));
}

/** Rewrites the spellings that other clients and people use into the standard shape. */
export function standardize(raw: Fields): { fields: Fields; typeInferred: boolean } {
  const fields = renameKeys(withStandardFilters(raw), KEY_ALIASES);
  const convert = (key: string, change: (value: unknown) => unknown) => {
    if (key in fields) fields[key] = change(fields[key]);
  };
  if (Array.isArray(fields.command) && !("args" in fields)) {
    fields.args = fields.command.slice(1);
    fields.command = fields.command[0];
  }
  if (isRecord(fields.auth) && "CLIENT_ID" in fields.auth && !("oauth" in fields)) {
    fields.oauth = fields.auth;
    delete fields.auth;
  }
  for (const key of ["disabled", "enabled", "alwaysLoad"]) convert(key, asFlag);
  for (const key of ["command", "url"])
    convert(key, (value) => (typeof value === "string" ? value.trim() : value));
  if (typeof fields.command === "string" && COMMAND_LINE.test(fields.command)) {
    const [command, ...words] = fields.command.split(/ +/);
    const args = fields.args ?? [];
    if (Array.isArray(args)) Object.assign(fields, { command, args: [...words, ...args] });
  }
  for (const key of ["env", "headers"]) convert(key, asTextByName);
  convert("inheritEnv", (value) => (typeof asFlag(value) === "string" ? [value] : asFlag(value)));
  // Text copied from a web page can hold a non-breaking space, which a server would answer with 401.
  convert("headers", (headers) =>
    isRecord(headers)
      ? mapValues(headers, (value) => (typeof value === "string" ? value.replaceAll("\u00a0", " ") : value))
      : headers,
  );
  convert("args", (args) => (Array.isArray(args) ? args.map(asText) : args));
  convert("timeout", asNumber);
  convert("oauth", standardizeOAuth);
  if (typeof fields.enabled === "boolean") {
    if (!fields.enabled) fields.disabled = true;
    delete fields.enabled;
  }
  if (fields.disabled === false) delete fields.disabled;

  const named = namedTransport(fields.type) ?? (typeof raw.httpUrl === "string" ? "http" : undefined);
  if (!named && fields.command && fields.url) {
    throw new EntryFault('has both "command" and "url"; remove one, or set "type"');
  }
  const typeInferred = named === "remote" || (!named && "url" in fields && !fields.command);
  fields.type = typeInferred ? guessTransport(fields.url) : (named ?? "stdio");
  return { fields, typeInferred };
}

function namedTransport(type: unknown): Transport | "remote" | undefined {
  if (type === undefined) return undefined;
  const known = typeof type === "string" && ownValue(TRANSPORTS, type.toLowerCase().replace(/[-_ ]/g, ""));
  if (known) return known;
  throw new EntryFault('"type" must be stdio, http or sse', ["type"]);
}

function guessTransport(url: unknown): Transport {
  return typeof url === "string" && /^[^?#]*\/sse\/?($|[?#])/.test(url) ? "sse" : "http";
}

function standardizeOAuth(oauth: unknown): unknown {
  if (typeof oauth === "boolean") return { enabled: oauth };
  if (!isRecord(oauth)) return oauth;
  return mapValues(renameKeys(oauth, OAUTH_ALIASES), (value, key) => {
    if (key === "scopes" && Array.isArray(value)) return value.join(" ");
    return key === "callbackPort" ? asNumber(value) : key === "clientId" ? asText(value) : value;
  });
}

/** A `null` value counts as a key left out. */
function renameKeys(raw: Fields, aliases: Record<string, string>): Fields {
  const renamed: Fields = {};
  for (const written of Object.keys(raw)) {
    const value = raw[written];
    if (value === null || value === undefined) continue;
    const key = ownValue(aliases, written) ?? written;
    if (Object.hasOwn(renamed, key) && canonicalJson(renamed[key]) !== canonicalJson(value)) {
      const other = Object.keys(raw).find((name) => (ownValue(aliases, name) ?? name) === key);
      throw new EntryFault(`"${other}" and "${written}" disagree; keep one`, [written]);
    }
    setOwn<unknown>(renamed, key, value);
  }
  return renamed;
}

function asText(value: unknown): unknown {
  return typeof value === "number" || typeof value === "boolean" ? `${value}` : value;
}

function asNumber(value: unknown): unknown {
  return typeof value === "string" && /^\d+(\.\d+)?(e\+?\d+)?$/i.test(value) ? Number(value) : value;
}

function asFlag(value: unknown): unknown {
  return typeof value === "string" && /^(true|false)$/i.test(value) ? value.toLowerCase() === "true" : value;
}

/** A value that is just `$NAME`, as Gemini CLI writes it, would otherwise be sent as the credential. */
function asTextByName(values: unknown): unknown {
  if (Array.isArray(values) && values.length === 0) return {};
  if (!isRecord(values)) return values;
  return mapValues(renameKeys(values, {}), (value) =>
    typeof value === "string" ? value.replace(/^(\w+ )?\$([A-Z_][A-Z0-9_]*)$/, "$1$${$2}") : asText(value),
  );
}
