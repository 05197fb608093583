import { errorCode, errorMessage, isLoopback, isRecord, YardError } from "@mcpyard/core";
import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import { CLIENT_REFUSED, quote, Refusal } from "../errors.js";
import { parseJson } from "../store/records.js";
import { plainUrl, secureUrl, showUrl } from "../urls.js";

const TIMEOUT_SECONDS = 30;
const MAX_BYTES = 1024 * 1024;
/** Errors that say "not now". Slack and GitHub send them with HTTP 200. */
const PASSING =
  /^(server_error|internal_(server_)?error|fatal_error|(temporarily|service)_unavailable|request_timeout|rate_?limit\w*|too_many_requests)$/;

/** Checks an address that a server named. Only a server on this machine may name one on this machine. */
export function checkedUrl({ url, options }: Context, text: string | URL, role: string): URL {
  const override = options.authServerMetadataUrl ?? "";
  const allowLoopback =
    isLoopback(url.hostname) || (URL.canParse(override) && isLoopback(new URL(override).hostname));
  return secureUrl(text, role, { allowLoopback });
}

/** One request, limited in time and never redirected. `read` takes what it needs of the response. */
export async function send<T>(
  context: Context,
  address: string | URL,
  init: RequestInit,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const url = checkedUrl(context, address, "address");
  const own = url.origin === context.url.origin ? context.options.headers : undefined;
  const headers = new Headers(typeof own === "function" ? await own(init.signal) : own);
  headers.delete("authorization");
  for (const [name, value] of new Headers(init.headers)) headers.set(name, value);
  const limit = new AbortController();
  // Counted in ticks, so that a process that was suspended still reads the answer that awaits it.
  let ticks = 0;
  const timer = setInterval(() => {
    if (++ticks === TIMEOUT_SECONDS) limit.abort(new Error(`no answer in ${TIMEOUT_SECONDS} s`));
  }, 1_000);
  const signal = init.signal ? AbortSignal.any([init.signal, limit.signal]) : limit.signal;
  try {
    return await read(await context.fetch(url, { ...init, headers, signal, redirect: "manual" }));
  } catch (cause) {
    init.signal?.throwIfAborted();
    if (cause instanceof YardError) throw cause;
    const inner = (cause instanceof Error && cause.cause) || cause;
    const reason = quote(context, errorCode(inner) ?? errorMessage(inner));
    throw new YardError("AUTH_UNREACHABLE", `${showUrl(url)} could not be reached (${reason})`, { cause });
  } finally {
    clearInterval(timer);
  }
}

export interface Answer {
  readonly status: number;
  readonly headers: Headers;
  readonly json: Record<string, unknown> | undefined;
}

export async function readAnswer({ status, headers, body }: Response): Promise<Answer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_BYTES) {
      throw new YardError("LIMIT_EXCEEDED", "An answer during sign-in is larger than the limit of 1 MiB");
    }
    chunks.push(chunk);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks)).trim();
  // GitHub answers with a form.
  const json = /^\w+=\S*$/.test(text) ? Object.fromEntries(new URLSearchParams(text)) : parseJson(text);
  // Servers write null or "" for a field that they mean to leave out.
  const fields = isRecord(json) && Object.entries(json).filter(([, value]) => value !== null && value !== "");
  return { status, headers, json: fields ? Object.fromEntries(fields) : undefined };
}

interface Exchange {
  /** Finishes "The server refused …". */
  what: string;
  signal?: AbortSignal | undefined;
  /** The status that oauth4webapi expects. Any success counts as it. */
  success?: number;
  /** The scopes that were asked for, which the advice on a refusal may name. */
  scopes?: string[];
  /** Mends a successful answer before oauth4webapi checks it. */
  mend?(json: Record<string, unknown>): Record<string, unknown>;
}

/** Runs one oauth4webapi request through our own HTTP rules, and turns its failures into ours. */
export async function exchange<T>(
  context: Context,
  { what, signal, scopes, success = 200, mend = (json) => json }: Exchange,
  run: (options: oauth.HttpRequestOptions<"POST", URLSearchParams | string>) => Promise<T>,
): Promise<T> {
  const failed = (reason: string) =>
    new YardError(
      "AUTH_FAILED",
      `The authorization server of ${context.label} answered ${what} with ${reason}`,
    );
  try {
    return await run({
      // `send` has the stricter rule.
      [oauth.allowInsecureRequests]: true,
      async [oauth.customFetch](url, init) {
        const { status, headers, json = {} } = await post(context, url, { ...init, signal });
        const nonce = headers.get("dpop-nonce");
        const kept = nonce ? { "dpop-nonce": nonce } : undefined;
        // oauth4webapi remembers the nonce from this answer, for the next try.
        if (json.error === "use_dpop_nonce" && kept)
          return Response.json(json, { status: 400, headers: kept });
        const { error, description } = readError(json);
        const isPassing = status >= 500 || status === 408 || (status === 429 && error !== "slow_down");
        if (error && !isPassing && !PASSING.test(error))
          throw new Refusal(context, what, error, description, scopes);
        const said = [error, description].filter(Boolean).join(": ");
        if (status < 300 && !error) return Response.json(mend(json), { status: success, headers: kept });
        // Some refuse a client in words alone.
        if (!isPassing && CLIENT_REFUSED.test(said))
          throw new Refusal(context, what, "invalid_request", said);
        throw failed(`HTTP ${status}${said && ` (${quote(context, said)})`}`);
      },
    });
  } catch (error) {
    if (error instanceof YardError || signal?.aborted) throw error;
    // Not kept as the cause: oauth4webapi attaches the whole answer, tokens included.
    throw failed(`something unusable (${errorMessage(error)})`);
  }
}

/** Credentials follow no redirect but a web framework's, which adds or drops the final slash. */
async function post(context: Context, url: string, init: RequestInit): Promise<Answer> {
  const answer = await send(context, url, init, readAnswer);
  const moved = [307, 308].includes(answer.status) && URL.parse(answer.headers.get("location") ?? "", url);
  const isSame = moved && plainUrl(moved) === plainUrl(new URL(url));
  return isSame ? send(context, moved, init, readAnswer) : answer;
}

/** An OAuth error, or its like as Okta, AWS and web frameworks write it. */
function readError(json: Record<string, unknown>) {
  const inner = isRecord(json.error) ? json.error : {};
  const firstText = (...values: unknown[]) => values.find((value) => typeof value === "string");
  return {
    error: firstText(json.error, inner.code),
    description: firstText(
      json.error_description,
      json.errorSummary,
      json.message,
      json.detail,
      inner.message,
    ),
  };
}
