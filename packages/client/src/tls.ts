import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { ResolvedServer, TlsSettings } from "@mcpyard/config";
import {
  errorCode,
  errorMessage,
  expandHome,
  type Host,
  quietly,
  readTextFile,
  YardError,
} from "@mcpyard/core";

const MAX_FILE_BYTES = 4 * 1024 * 1024;

/** Certificates in PEM, as Node's TLS takes them. */
export interface Certificates {
  ca?: string[];
  cert?: string;
  key?: string;
}

/** Reads the files of an entry's `tls`. Its authority is trusted beside the usual ones, as a provider may need those. */
export function certificatesOf(
  { definition, cwd }: ResolvedServer,
  { home }: Pick<Host, "home">,
): Certificates | undefined {
  const settings = definition.type === "stdio" ? undefined : definition.tls;
  if (!settings) return undefined;
  const tls = process.getBuiltinModule("node:tls");

  function read(setting: keyof TlsSettings, wanted: string): string | undefined {
    const written = settings?.[setting];
    if (written === undefined) return undefined;
    const path = resolve(cwd, expandHome(written, home));
    const text = readTextFile(path, MAX_FILE_BYTES);
    if (text?.includes(`${wanted}-----`)) return text;
    const fault = text === undefined ? "does not exist" : `holds no ${wanted.toLowerCase()} in PEM form`;
    throw new YardError("FILE_UNREADABLE", `"tls.${setting}" names ${path}, which ${fault}`);
  }

  const [authority, cert] = [read("caFile", "CERTIFICATE"), read("certFile", "CERTIFICATE")];
  const key = read("keyFile", "PRIVATE KEY") ?? cert;
  try {
    tls.createSecureContext({ cert, key });
  } catch (cause) {
    throw new YardError("FILE_UNREADABLE", `The client certificate cannot be used: ${errorMessage(cause)}`, {
      hint: '"tls.keyFile" must hold the key of "tls.certFile", with no passphrase.',
    });
  }
  const extra = quietly(() => readFileSync(process.env.NODE_EXTRA_CA_CERTS ?? "", "utf8"));
  return {
    cert,
    key,
    ca: authority === undefined ? undefined : [...tls.rootCertificates, extra ?? [], authority].flat(),
  };
}

/** The setting that would get past a failed TLS handshake, if that is what failed. */
export function tlsHint(failure: unknown): string | undefined {
  const code = errorCode(failure) ?? "";
  if (/SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)|CERT_UNTRUSTED/.test(code))
    return 'To trust a private authority, add "tls": {"caFile": "ca.pem"} to its entry, or set NODE_EXTRA_CA_CERTS.';
  if (/ALERT_(CERTIFICATE|BAD_CERTIFICATE|HANDSHAKE_FAILURE|UNKNOWN_CA)/.test(code))
    return 'It may want a client certificate: set "tls.certFile" and "tls.keyFile" in its entry.';
  return undefined;
}
