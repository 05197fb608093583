import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import type { ActiveSignIn } from "../store/sign-ins.js";

const ES256 = { name: "ECDSA", namedCurve: "P-256" };

/** A handle remembers each origin's nonce, so it is kept for as long as its key is in use. */
const handles = new WeakMap<Context["options"], { key: string; handle: Promise<oauth.DPoPHandle> }>();

/** A private JWK. It is stored with the tokens, since every process that shares them needs it. */
export async function newDpopKey(): Promise<string> {
  const { privateKey } = await crypto.subtle.generateKey(ES256, true, ["sign"]);
  return JSON.stringify(await crypto.subtle.exportKey("jwk", privateKey));
}

export function dpopHandle(
  { options }: Context,
  key: string | undefined,
): Promise<oauth.DPoPHandle> | undefined {
  if (key === undefined) return undefined;
  if (handles.get(options)?.key !== key) handles.set(options, { key, handle: importHandle(key) });
  return handles.get(options)?.handle;
}

async function importHandle(key: string): Promise<oauth.DPoPHandle> {
  const { kty, crv, x, y, d } = JSON.parse(key);
  return oauth.DPoP(
    {},
    {
      privateKey: await crypto.subtle.importKey("jwk", { kty, crv, x, y, d }, ES256, false, ["sign"]),
      publicKey: await crypto.subtle.importKey("jwk", { kty, crv, x, y }, ES256, true, ["verify"]),
    },
  );
}

/** Makes a request, and once more if the answer is that its proof needs a new nonce. */
export function withNonce<T>(request: () => Promise<T>): Promise<T> {
  return request().catch((error) => (oauth.isDPoPNonceError(error) ? request() : Promise.reject(error)));
}

/** A request to the server, with a bound token and a proof of its own. */
export async function sendWithProof(
  context: Context,
  { tokens, dpopKey }: ActiveSignIn,
  url: string | URL,
  init: RequestInit & { headers: Headers },
): Promise<Response> {
  let last: Response | undefined;
  const options: oauth.ProtectedResourceRequestOptions = {
    DPoP: await dpopHandle(context, dpopKey),
    [oauth.allowInsecureRequests]: true,
    async [oauth.customFetch](_, { headers }) {
      if (last && Symbol.asyncIterator in Object(init.body)) return last;
      void last?.body?.cancel().catch(() => {});
      last = await context.fetch(url, { ...init, headers: new Headers(headers) });
      return last;
    },
  };
  const { method = "GET", headers } = init;
  return withNonce(() =>
    oauth.protectedResourceRequest(tokens.access, method, new URL(url), headers, null, options),
  ).catch((error) =>
    error instanceof oauth.WWWAuthenticateChallengeError ? error.response : Promise.reject(error),
  );
}
