import { resolve } from "node:path";
import { expandHome, readTextFile, YardError } from "@mcpyard/core";
import { homeTag } from "@mcpyard/core/credentials";
import type { Context } from "../context.js";
import { clientSecretKey } from "./account.js";
import { changeAccount, enlist } from "./accounts.js";

/**
 * The secret of the configured client. No variable is consulted here: an MCP server chooses its own
 * authorization server, so a secret that was not given for this very server would be anyone's to take.
 */
export async function findClientSecret(context: Context): Promise<string | undefined> {
  const { clientId, clientSecret, clientSecretFile } = context.options;
  if (!clientId) return undefined;
  let secret =
    clientSecret?.trim() || (clientSecretFile ? readSecretFile(context, clientSecretFile) : undefined);
  const account = secret ? undefined : await context.storage.read();
  if (account?.hasClientSecret)
    secret = await context.storage.secrets.get(clientSecretKey(context.account, account));
  context.learn(secret);
  return secret;
}

export async function storeClientSecret(context: Context, text: string): Promise<void> {
  const { clientId, clientSecret, clientSecretFile } = context.options;
  if (!clientId) {
    throw new YardError("CLIENT_REQUIRED", `${context.label} has no client ID for the secret to belong to`, {
      hint: "Set oauth.clientId.",
    });
  }
  if (clientSecret || clientSecretFile) {
    throw new YardError("CLIENT_SECRET_INVALID", `${context.label} already names its client secret`, {
      hint: `Remove oauth.${clientSecret ? "clientSecret" : "clientSecretFile"} to use a stored one.`,
    });
  }
  const secret = oneLine(text, "The client secret");
  let key = "";
  await changeAccount(context, (account) => {
    enlist(account.owners, context.options.owner);
    if (!account.hasClientSecret) account.clientSecretTag = homeTag(context.host) || undefined;
    account.hasClientSecret = true;
    key = clientSecretKey(context.account, account);
  });
  await context.storage.secrets.set(key, secret);
}

function readSecretFile(context: Context, file: string): string {
  const { path, text } = readCredentialFile(context, file, "clientSecretFile");
  return oneLine(text, `The client secret in ${path}`);
}

/** The file that the setting `key` names. */
export function readCredentialFile(
  { host }: Context,
  file: string,
  key: "clientSecretFile" | "privateKeyFile",
) {
  const path = resolve(host.cwd, expandHome(file, host.home));
  const text = readTextFile(path, 1024 * 1024);
  if (text !== undefined) return { path, text };
  const kind = key === "clientSecretFile" ? "client secret" : "private key";
  throw new YardError("CLIENT_SECRET_INVALID", `The ${kind} file ${path} does not exist`, {
    hint: `Create it, or correct oauth.${key}.`,
  });
}

function oneLine(text: string, subject: string): string {
  const secret = text.trim();
  if (/^\P{Cc}+$/u.test(secret)) return secret;
  const fault = secret ? "must be one line of UTF-8 text, with nothing else" : "is empty";
  throw new YardError("CLIENT_SECRET_INVALID", `${subject} ${fault}`);
}
