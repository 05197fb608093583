import { YardError } from "@mcpyard/core";
import { type Authenticate, admit } from "../identity.js";

/** A guard that may take its time. It answers at once where it can, since a promise costs every call. */
export type LateGuard = (request: Request) => Response | undefined | Promise<Response | undefined>;

type Verdict = Awaited<ReturnType<Authenticate>>;

/** Lets in whoever `authenticate` names. */
export function callerGuard(authenticate: Authenticate): LateGuard {
  if (typeof authenticate !== "function") {
    throw new YardError("OPTION_INVALID", "authenticate is not a function", {
      hint: "To name no callers, leave the option out.",
    });
  }
  return (request) => {
    try {
      const verdict = authenticate(request);
      if (!isPending(verdict)) return obey(verdict, request);
      return Promise.resolve(verdict).then((late) => obey(late, request));
    } catch (error) {
      return Promise.reject(error);
    }
  };
}

function isPending(verdict: Verdict | Promise<Verdict>): verdict is Promise<Verdict> {
  return typeof (verdict as Promise<Verdict> | undefined)?.then === "function";
}

function obey(verdict: Verdict, request: Request): Response | undefined {
  // Not by its class, which some adapters replace.
  if (typeof (verdict as Response | undefined)?.arrayBuffer === "function") return verdict as Response;
  return admit(request, verdict as Exclude<Verdict, Response>)
    ? undefined
    : new Response(null, { status: 401 });
}
