// What a model reads may leave the machine, and no test of secrets is perfect. So it sees an entry's shape only.
import type { CallOptions, Yard } from "@mcpyard/client";
import type { ServerEntry } from "@mcpyard/config";
import { errorMessage, explainError, isRecord, mapValues, parseTemplate } from "@mcpyard/core";
import { MASK } from "@mcpyard/core/secrets";
import { detailServer, type ServerStatus } from "@mcpyard/trust";

const OPEN_KEYS = /^(type|timeout|alwaysLoad|disabled|includeTools|excludeTools|inheritEnv|cwd|envFile|tls)$/;
const OPEN_OAUTH_KEYS = /^(enabled|scopes|grant|callbackPort)$/;
/** Hiding a shorter word would only garble a message. */
const MIN_LENGTH = 4;

/** References stay, without their defaults. */
function hidden(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(hidden);
  if (isRecord(value)) return mapValues(value, hidden);
  if (typeof value !== "string") return value;
  return parseTemplate(value)
    .map((part) =>
      typeof part === "string"
        ? /^(Bearer|Basic) $/.test(part)
          ? part
          : MASK
        : part.written.replace(/:-.+/s, `:-${MASK}}`),
    )
    .join("");
}

function hiddenArgument(arg: string): string {
  const [, flag = "", value = ""] = /^(--[a-z][a-z-]{0,40}(?:=|$)|-[a-zA-Z]$)?(.*)$/s.exec(arg) ?? [];
  return flag + hidden(value);
}

function hiddenUrl(url: string): string {
  const [, scheme, host = "", rest] = /^(https?:\/\/)(?:[^/?#]*@)?([\w.:[\]-]+)([/?#].*)?$/is.exec(url) ?? [];
  return scheme
    ? `${scheme}${host}${rest && rest !== "/" ? `/${hidden(rest.slice(1))}` : ""}`
    : `${hidden(url)}`;
}

/** `detailServer`, with no argument's value and no URL's path. */
export function detailForModel(status: ServerStatus): Record<string, unknown> {
  const details = detailServer(status);
  if (!details.config) return { ...details };
  const config = mapValues(details.config, (value, key) => {
    if (OPEN_KEYS.test(key)) return value;
    // A whole command line may stand there.
    if (key === "command") return `${value}`.replace(/\s.*/s, ` ${MASK}`);
    if (key === "args") return (value as string[]).map(hiddenArgument);
    if (key === "url") return hiddenUrl(`${value}`);
    if (key !== "oauth" || !isRecord(value)) return hidden(value);
    return mapValues(value, (item, inner) => (OPEN_OAUTH_KEYS.test(inner) ? item : hidden(item)));
  });
  return { ...details, target: config.url ?? [config.command, config.args].flat().join(" "), config };
}

/** An error for a model to read. A server's failure may quote its arguments or its URL, and those are hidden. */
export function explainToModel(error: unknown, yard: Yard, { caller }: CallOptions): string {
  const text = explainError(yard.oversight.errorFor(caller, error), yard.options.app);
  const failed = yard.connections().find(({ lastError }) => lastError?.message === errorMessage(error));
  return failed ? withoutValues(text, failed.server) : text;
}

/** A message about a server, without the argument values and URL paths that it may quote. */
export function withoutValues(text: string, { definition }: Pick<ServerEntry, "definition">): string {
  if (!definition) return text;
  const values =
    definition.type === "stdio"
      ? [
          ...definition.command.split(/\s+/).slice(1),
          ...definition.args.map((arg) => arg.replace(/^--[a-z-]+(=|$)/, "")),
        ]
      : definition.url.replace(/^\w+:\/\/[^/?#]*/, "").split(/[/?#&=]/);
  return values
    .filter((value) => value.length >= MIN_LENGTH)
    .sort((a, b) => b.length - a.length)
    .reduce((masked, value) => masked.replaceAll(value, MASK), text);
}
