import { errorCode, errorMessage, isLoopback, isRecord, YardError } from "@mcpyard/core";
import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import { quote, Refusal } from "../errors.js";
import { parseJson } from "../store/sign-ins.js";
import { secureUrl, showUrl } from "../urls.js";

const TIMEOUT_MS = 30_000;
const MAX_BYTES = 1024 * 1024;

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
  const timer = setTimeout(() => limit.abort(new Error(`no answer in ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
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
    clearTimeout(timer);
  }
}

export interface Answer {
  readonly status: number;
  readonly location: string | null;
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
  const json = parseJson(new TextDecoder().decode(Buffer.concat(chunks)));
  // Servers write null or "" for a field that they mean to leave out.
  const fields = isRecord(json) && Object.entries(json).filter(([, value]) => value !== null && value !== "");
  return { status, location: headers.get("location"), json: fields ? Object.fromEntries(fields) : undefined };
}

interface Exchange {
  /** Finishes "The server refused …". */
  what: string;
  signal?: AbortSignal | undefined;
  /** The status that oauth4webapi expects. Any success counts as it. */
  success?: number;
  /** Mends a successful answer before oauth4webapi checks it. */
  mend?(json: Record<string, unknown>): Record<string, unknown>;
}

/** Runs one oauth4webapi request through our own HTTP rules, and turns its failures into ours. */
export async function exchange<T>(
  context: Context,
  { what, signal, success = 200, mend = (json) => json }: Exchange,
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
        const { status, json = {} } = await send(context, url, { ...init, signal }, readAnswer);
        const { error, error_description: description } = json;
        const isPassing = status >= 500 || /^(server_error|temporarily_unavailable)$/.test(String(error));
        if (typeof error === "string" && !isPassing && (status !== 429 || error === "slow_down")) {
          throw new Refusal(context, what, error, typeof description === "string" ? description : undefined);
        }
        if (status >= 300) throw failed(`HTTP ${status}`);
        return Response.json(mend(json), { status: success });
      },
    });
  } catch (error) {
    if (error instanceof YardError || signal?.aborted) throw error;
    // Not kept as the cause: oauth4webapi attaches the whole answer, tokens included.
    throw failed(`something unusable (${errorMessage(error)})`);
  }
}
