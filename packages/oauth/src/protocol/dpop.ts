import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import type { AuthorizedRequest, HttpAnswer, SendAuthorized } from "../request.js";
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
export async function sendWithProof<Answer extends HttpAnswer>(
  context: Context,
  { tokens, dpopKey }: ActiveSignIn,
  { url, method = "GET", isStreamed }: AuthorizedRequest,
  send: SendAuthorized<Answer>,
): Promise<Answer> {
  let last: Answer | undefined;
  const options: oauth.ProtectedResourceRequestOptions = {
    DPoP: await dpopHandle(context, dpopKey),
    [oauth.allowInsecureRequests]: true,
    async [oauth.customFetch](_, { headers: { authorization = "", dpop = "" } }) {
      if (!last || !isStreamed) {
        void last?.body?.cancel().catch(() => {});
        last = await send({ authorization, dpop });
      }
      // The library looks only at these, to learn a nonce and whether it was wanted.
      const headers = new Headers();
      for (const name of ["dpop-nonce", "www-authenticate"]) {
        const value = last.headers.get(name);
        if (value !== null) headers.set(name, value);
      }
      return new Response(null, { headers });
    },
  };
  await withNonce(() =>
    oauth.protectedResourceRequest(tokens.access, method, new URL(url), undefined, null, options),
  ).catch((error) => {
    if (!(error instanceof oauth.WWWAuthenticateChallengeError)) throw error;
  });
  return last as Answer;
}
