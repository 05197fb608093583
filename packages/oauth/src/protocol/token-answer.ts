// A token endpoint's answer, as providers really write it.

import { isRecord } from "@mcpyard/core";
import { splitScopes } from "../context.js";
import { parseJson } from "../store/records.js";

type Json = Record<string, unknown>;

const MAX_NAME_LENGTH = 100;
/** Most telling first. */
const NAME_CLAIMS = ["email", "preferred_username", "upn", "unique_name", "username", "name", "sub"];

/**
 * The standard answer that `json` stands for, and `signed_in_as`. The ID token is left out: we rely on
 * nothing in it, and a fault in one must not cost a refresh token that has just rotated.
 */
export function mendTokenAnswer(json: Json): Json {
  // Slack puts a user's token, or only its scopes, under this key.
  const user = isRecord(json.authed_user) ? json.authed_user : {};
  const isUsers = !json.access_token || !user.access_token || user.access_token === json.access_token;
  const { access_token, refresh_token, token_type, expires_in, scope } = {
    ...(isUsers && user),
    ...json,
  } as Json;
  const seconds = Number(expires_in);
  return {
    access_token,
    refresh_token: (typeof refresh_token === "string" && refresh_token) || undefined,
    // Others name the kind of user there, or nothing. Only these two change how a token is sent.
    token_type: /^(dpop|mac)$/i.test(`${token_type}`) ? token_type : "bearer",
    // Some write 0 or -1 for a token that never expires. A 401 corrects us if they meant otherwise.
    expires_in: Number.isFinite(seconds) && seconds > 0 ? seconds : undefined,
    scope: [scope]
      .flat()
      .filter((part) => typeof part === "string")
      .join(" "),
    signed_in_as: nameIn(json, user)?.slice(0, MAX_NAME_LENGTH),
  };
}

/** GitHub and Slack separate scopes with commas. */
export function grantedScopes(scope: string | undefined, requested: string[]): string[] {
  const granted = splitScopes(scope).flatMap((name) => (requested.includes(name) ? name : name.split(",")));
  return granted.length > 0 ? granted.filter(Boolean) : requested;
}

/** Only ever shown, so no signature is checked. */
function nameIn(json: Json, user: Json): string | undefined {
  const text = (value: unknown) => (typeof value === "string" && value.trim()) || undefined;
  const claims = [json.id_token, json.access_token].map(claimsOf);
  const name = NAME_CLAIMS.flatMap((claim) => claims.flatMap((found) => text(found[claim]) ?? []))[0];
  const workspace = text(isRecord(json.team) ? json.team.name : json.workspace_name);
  return name ?? ([text(user.id ?? json.user_id), workspace].filter(Boolean).join(" at ") || undefined);
}

function claimsOf(token: unknown): Json {
  const [, payload = ""] = typeof token === "string" ? token.split(".") : [];
  const claims = parseJson(Buffer.from(payload, "base64url").toString());
  return isRecord(claims) ? claims : {};
}
