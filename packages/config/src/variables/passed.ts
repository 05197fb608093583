import type { Env } from "@mcpyard/core";
import { matchesPattern } from "@mcpyard/core/names";
import { isSecretVariable } from "@mcpyard/core/secrets";
import type { InheritEnv } from "../entry/schema.js";
import { inheritanceOf } from "./environment.js";
import { isOfSession } from "./session.js";

/**
 * The variables that a client which strips its servers' environment must be told to pass on: the secrets that a server
 * inherits here, and all that its `inheritEnv` names, set or not. `granted` is its policy's.
 * With `isWhole`, also every other that it inherits here and that outlasts the session.
 */
export function inheritedNames(
  server: Parameters<typeof inheritanceOf>[0],
  granted: InheritEnv,
  env: Env,
  isWhole = false,
): string[] {
  if (server.definition.type !== "stdio") return [];
  const { inherited } = inheritanceOf(server, env, granted);
  const listed = [server.definition.inheritEnv, granted].flat().filter((name) => typeof name === "string");
  const isListed = (name: string) =>
    listed.some((glob) => matchesPattern(glob.toUpperCase(), name.toUpperCase()));
  const present = Object.entries(inherited).flatMap(([name, value]) =>
    isSecretVariable(name, value) || isListed(name) || (isWhole && !isOfSession(name)) ? name : [],
  );
  return [...new Set([...listed, ...present])].filter((name) => /^[A-Za-z_]\w*$/.test(name));
}
