import { timingSafeEqual } from "node:crypto";
import { YardError } from "@mcpyard/core";
import { senderOf } from "../identity.js";
import type { Guard } from "./guard.js";

/** The token that each admitted request presented, so that no handler gets to pass it on. */
const presented = new WeakMap<Request, string>();

/** Requires `Authorization: Bearer TOKEN`. The 401 is bare, since there is no OAuth server to point to. */
export function tokenGuard(token: string): Guard {
  if (typeof token !== "string") {
    throw new YardError("TOKEN_INVALID", "The token is not set, or is not text", {
      hint: "Is its variable unset? To need no token, leave the option out.",
    });
  }
  const secret = token.trim();
  if (!/^[\x20-\x7e]+$/.test(secret)) {
    const problem = secret ? "must be one line of printable ASCII" : "is blank";
    throw new YardError("TOKEN_INVALID", `The token ${problem}`);
  }
  const expected = Buffer.from(secret);
  return (request) => {
    const given = Buffer.from(bearerOf(request) ?? "");
    const sameLength = given.length === expected.length;
    // The comparison runs whatever the length, so that its time tells nothing.
    if (!timingSafeEqual(sameLength ? given : expected, expected) || !sameLength) {
      return new Response(null, { status: 401 });
    }
    presented.set(request, secret);
    return undefined;
  };
}

/** The bearer token that a request presents. */
export function bearerOf(request: Request): string | undefined {
  const header = request.headers.get("authorization");
  return header && /^bearer /i.test(header) ? header.slice(7).trimStart() || undefined : undefined;
}

/** A header of the request, unless it holds the token that let it in. */
export function visibleHeader(request: Request, name: string): string | undefined {
  const value = request.headers.get(name) ?? undefined;
  const secret =
    presented.get(request) ?? (senderOf(request) && request.headers.get("authorization")?.split(" ").at(-1));
  return secret && value?.includes(secret) ? undefined : value;
}
