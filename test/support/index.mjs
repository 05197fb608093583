import { onTestFinished } from "vitest";
import { createSandbox } from "./sandbox.mjs";

export { installTools } from "./install-tools.mjs";
export { cliPath, createSandbox, repoRoot, startProcess } from "./sandbox.mjs";
export { freePort, hasPrograms, isRunning, loopbackOnly } from "./system.mjs";

/** A throwaway home and repository that last until the current test ends. */
export function sandbox() {
  const box = createSandbox();
  onTestFinished(() => box.dispose());
  return box;
}
