import { type AskOptions, askPerson, type PermissionRequest } from "@mcpyard/client";
import { type App, YardError } from "@mcpyard/core";

/** Whether a change needs a person's yes, is allowed, or is refused. */
export const PERMISSION_MODES = ["default", "allow", "deny"] as const;

/** `default` asks a person, `allow` needs nobody, and `deny` refuses every change. */
export type PermissionMode = (typeof PERMISSION_MODES)[number];

/** Without `ask`, the default mode refuses every change. */
export interface PermissionOptions extends AskOptions {
  /** Default: `default`. */
  permissionMode?: PermissionMode;
}

/**
 * Resolves to who allowed the change, or throws `PERMISSION_DENIED`. No answer is stored, so a yes covers
 * this one request and nothing else.
 */
export async function authorize(
  request: PermissionRequest,
  options: PermissionOptions & { signal?: AbortSignal | undefined; app?: App },
): Promise<"person" | "mode"> {
  const { permissionMode = "default", app } = options;
  const denied = (reason: string, hint: string) =>
    new YardError("PERMISSION_DENIED", `Nothing was changed: ${reason}`, { hint });
  const byHand = `The user can make the change ${app?.command ? `with the ${app.command} command` : "by hand"}.`;
  if (permissionMode === "allow") return "mode";
  if (permissionMode !== "default") throw denied(`the permission mode is "${permissionMode}"`, byHand);
  const consent = await askPerson(request, options);
  if (consent === "yes") return "person";
  if (consent === "nobody")
    throw denied("it needs the user's permission, and nobody can be asked here", byHand);
  if (consent === "no-answer") throw denied("the user gave no answer", byHand);
  throw denied("the user said no", "Do not try again unless they ask for it.");
}
