import { refusal, toResponse } from "../reply.js";

/** Answers a request that must go no further, and returns nothing for one that may. It never reads the body. */
export type Guard = (request: Request) => Response | undefined;

export function forbidden(message: string): Response {
  return toResponse(refusal(403, message));
}
