// The flags of a gateway that serves a team over HTTP.
import { proxyAwareFetch } from "@mcpyard/client";
import { Option } from "commander";
import type { Cli } from "../../cli.js";
import { collect, usageError } from "../../command.js";
import type { OwnHttpOptions } from "../serve/serving.js";

export interface TeamFlags {
  oauthIssuer?: string;
  publicUrl?: string;
  oauthAudience?: string;
  oauthScope?: string[];
  stateless?: boolean;
}

export const teamOptions = () => [
  new Option("--oauth-issuer <url>", "accept this authorization server's access tokens"),
  new Option("--public-url <url>", "the address that clients use, which those tokens must be for"),
  new Option("--oauth-audience <value>", "accept tokens for this audience too"),
  new Option("--oauth-scope <scope>", "require this scope (repeatable)").argParser(collect),
  new Option("--stateless", "keep no sessions, so that replicas can share the load; drains for 30 s"),
];

export function teamHttpOptions(flags: TeamFlags, cli: Cli): OwnHttpOptions {
  const { oauthIssuer: issuer, publicUrl, oauthAudience: audience, oauthScope: scopes, stateless } = flags;
  if (issuer === undefined) {
    if ((publicUrl ?? audience ?? scopes) === undefined) return { stateless };
    throw usageError("--public-url, --oauth-audience and --oauth-scope need --oauth-issuer");
  }
  if (publicUrl === undefined)
    throw usageError(
      "--oauth-issuer needs --public-url",
      "For example: --public-url https://mcp.example.com/mcp",
    );
  return { stateless, oauth: { issuer, publicUrl, audience, scopes, fetch: proxyAwareFetch(cli) } };
}
