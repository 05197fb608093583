import { onTestFinished } from "vitest";
import { createLab } from "./lab.mjs";

export { AGENTS } from "./install.mjs";
export { createLab, HEADLESS } from "./lab.mjs";
export { ledger, notesServer, OWN_VERDICTS, observe, seemInstalled, setUpOwnFiles } from "./own-setup.mjs";
export { prompts } from "./prompts.mjs";

/** A lab that lasts until the current test ends. */
export async function agentLab() {
  const lab = await createLab();
  onTestFinished(() => lab.dispose());
  return lab;
}
