import type { ServerStatus } from "@mcpyard/trust";
import type { PanelControl } from "../view.js";
import type { Fact } from "../widgets/facts.js";

/** How long a reading serves, so that frames do not each read the file. */
const FRESH_MS = 1_000;

const readings = new WeakMap<PanelControl, { at: number; accounts?: Map<ServerStatus["entry"], string> }>();

/** The account that the entry is signed in as. It is read in the background, and drawn when it changes. */
export function accountFact(panel: PanelControl, { entry }: ServerStatus): Fact {
  const last = readings.get(panel) ?? { at: Number.NEGATIVE_INFINITY };
  readings.set(panel, last);
  const shown = last.accounts?.get(entry);
  if (entry.definition?.type !== "stdio" && performance.now() - last.at > FRESH_MS) {
    last.at = performance.now();
    const { servers, options } = panel.yard;
    void import("@mcpyard/client/auth").then(async ({ signedInAccounts }) => {
      last.accounts = await signedInAccounts(servers, options);
      if (last.accounts.get(entry) !== shown) panel.redraw();
    });
  }
  return ["Account", shown];
}

/** Makes the next frame read the accounts again. */
export function forgetAccounts(panel: PanelControl): void {
  readings.delete(panel);
}
