import { type InheritEnv, inheritanceOf } from "@mcpyard/config";
import type { Host } from "@mcpyard/core";
import { isSecretVariable } from "@mcpyard/core/secrets";
import type { ApprovedServer } from "@mcpyard/trust";

/** The names of the secrets that a server inherits here, or would if they were set. `granted` is its policy's. */
export function inheritedSecrets(server: ApprovedServer, granted: InheritEnv, { env }: Host): string[] {
  if (server.definition.type !== "stdio") return [];
  const { inherited } = inheritanceOf(server, env, granted);
  const listed = [server.definition.inheritEnv, granted].flat().filter((name) => typeof name === "string");
  const present = Object.entries(inherited).flatMap(([name, value]) =>
    isSecretVariable(name, value) ? name : [],
  );
  return [...listed, ...present].filter((name) => /^\w+$/.test(name));
}
