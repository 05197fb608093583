import { YardError } from "@mcpyard/core";
import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import { CLIENT_REFUSED, isRefusal, secretAdvice } from "../errors.js";
import { findClientSecret } from "../store/client-secret.js";
import type { Client } from "../store/sign-ins.js";

/** How the client proves itself to the endpoint at that address. */
export type Proof = (endpoint: string | undefined) => oauth.ClientAuth;

export async function proofOf(context: Context, client: Client): Promise<Proof> {
  if (client.method === "none") return () => oauth.None();
  const { privateKey, privateKeyFile } = context.options;
  if (!client.registration && (privateKey || privateKeyFile)) {
    const sign = await (await import("./private-key.js")).assertionSigner(context);
    return (endpoint) => sign(client.assertsToEndpoint ? endpoint : undefined);
  }
  const secret = client.registration?.secret ?? (await findClientSecret(context));
  if (!secret) throw secretMissing(context);
  if (client.method === "client_secret_post") return () => oauth.ClientSecretPost(secret);
  // oauth4webapi also escapes "-", "_" and ".". A server that decodes reads both alike; many do not decode.
  const pair = btoa(`${encodeURIComponent(client.id)}:${encodeURIComponent(secret)}`);
  context.learn(pair);
  return () => (_server, _client, _body, headers) => headers.set("authorization", `Basic ${pair}`);
}

/**
 * Makes a client's first request. Providers misstate how they want a client to prove itself, so after a
 * refusal of the client the other ways are tried. Resolves to the client as it was accepted.
 */
export async function asClient<T>(
  context: Context,
  first: Client,
  request: (who: oauth.Client, proof: Proof) => Promise<T>,
): Promise<{ client: Client; result: T }> {
  let refusal: unknown;
  for (const client of [first, ...otherWays(first)]) {
    try {
      return { client, result: await request({ client_id: client.id }, await proofOf(context, client)) };
    } catch (error) {
      if (!isRefusal(error) || !CLIENT_REFUSED.test(error.detail)) throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}

function otherWays(client: Client): Client[] {
  const { method, registration } = client;
  if (method === "private_key_jwt") return [{ ...client, assertsToEndpoint: !client.assertsToEndpoint }];
  if (method === "none" && !registration?.secret) return [];
  const methods: Client["method"][] = ["client_secret_post", "client_secret_basic"];
  if (registration) methods.push("none");
  return methods.filter((other) => other !== method).map((other) => ({ ...client, method: other }));
}

export function secretMissing(context: Context): YardError {
  return new YardError(
    "CLIENT_SECRET_REQUIRED",
    `${context.label} needs its client secret`,
    secretAdvice(context),
  );
}
