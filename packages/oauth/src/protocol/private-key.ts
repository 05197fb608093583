import { createHash, createPrivateKey, type JsonWebKey, X509Certificate } from "node:crypto";
import { isRecord, YardError } from "@mcpyard/core";
import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import { readCredentialFile } from "../store/client-secret.js";
import { parseJson } from "../store/records.js";

/** Signs `private_key_jwt` assertions with the configured key, for an audience or else for the issuer. */
export async function assertionSigner(context: Context): Promise<(audience?: string) => oauth.ClientAuth> {
  const { privateKey, privateKeyFile = "", kid } = context.options;
  context.learn(privateKey);
  const { path, text } = privateKey
    ? { path: "oauth.privateKey", text: privateKey }
    : readCredentialFile(context, privateKeyFile, "privateKeyFile");
  const { key, header } = await importKey(text.trim()).catch(() => {
    // The cause could quote the key.
    throw new YardError("CLIENT_SECRET_INVALID", `${path} does not hold a usable private key`, {
      hint: "It must be an RSA, EC or Ed25519 key, as PEM without a passphrase or as a JWK.",
    });
  });
  return (audience) =>
    oauth.PrivateKeyJwt(key, {
      [oauth.modifyAssertion](usual, claims) {
        Object.assign(usual, header, kid && { kid });
        if (audience) claims.aud = audience;
      },
    });
}

async function importKey(text: string) {
  const json = parseJson(text);
  const given = isRecord(json) ? (json as JsonWebKey) : undefined;
  // A key that has been through a CI variable often has "\n" for its line breaks.
  const pem = text.replace(/(\\r)?\\n/g, "\n");
  const jwk = createPrivateKey(given ? { key: given, format: "jwk" } : pem).export({ format: "jwk" });
  const algorithm = {
    RSA: { name: given?.alg === "PS256" ? "RSA-PSS" : "RSASSA-PKCS1-v1_5", hash: "SHA-256" },
    EC: { name: "ECDSA", namedCurve: jwk.crv },
  }[`${jwk.kty}`] ?? { name: "Ed25519" };
  // Entra finds the key by the thumbprint of its certificate.
  const certificate = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/.exec(pem)?.[0];
  const x5t =
    certificate && createHash("sha1").update(new X509Certificate(certificate).raw).digest("base64url");
  return {
    key: await crypto.subtle.importKey("jwk", jwk, algorithm, false, ["sign"]),
    header: { kid: given?.kid, x5t, ...(jwk.kty === "OKP" && { alg: "EdDSA" }) },
  };
}
