import type { Connection, Yard } from "@mcpyard/client";
import { fixBy } from "../fix.js";
import type { Checkup, Finding } from "../report.js";

/** The stored sign-in of a server that has just been tried. */
export async function checkSignIn(
  yard: Yard,
  { name, server, state }: Connection,
): Promise<{ state?: Checkup["signIn"]; findings: Finding[] }> {
  if (server.definition.type === "stdio") return { findings: [] };
  const { signInStatus } = await import("@mcpyard/client/auth");
  // Whatever stops this, such as an unset variable, has stopped the connection too and is reported for that.
  const status = await signInStatus(server, yard.options).catch(() => undefined);
  const stored = status?.state === "signed-in" || status?.state === "expired" ? status : undefined;
  const fix = fixBy({ action: "login", server: name }, yard.options.app);
  if (stored?.missingScopes.length) {
    const message = `has asked for scopes that your sign-in lacks: ${stored.missingScopes.join(" ")}`;
    const severity = state === "needs-auth" ? "error" : "warning";
    return { state: stored.state, findings: [{ kind: "scopes-missing", severity, message, ...fix }] };
  }
  if (state !== "needs-auth") return { state: stored?.state, findings: [] };
  const message = stored ? "no longer accepts your sign-in" : "needs you to sign in";
  return {
    state: stored ? "expired" : "signed-out",
    findings: [{ kind: "sign-in-needed", severity: "error", message, ...fix }],
  };
}
