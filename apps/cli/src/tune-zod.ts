import { config } from "zod/v4/core";

/** Sets zod up for this process. Call it before any schema is built. */
export function tuneZod({ servesPort }: { servesPort: boolean }): void {
  config({
    // Compiling a schema pays off only over the thousands of calls that a port takes.
    jitless: !servesPort,
    // All that we parse is JSON, so the default's search for cycles is wasted.
    memoizer: { attach() {}, guard() {}, alloc: (_schema, _payload, empty) => empty },
  });
}
