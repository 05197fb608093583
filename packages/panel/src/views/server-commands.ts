import type { Connection } from "@mcpyard/client";
import { errorCode } from "@mcpyard/core";
import { rejectEntry, setServerEnabled } from "@mcpyard/manage";
import type { ServerStatus } from "@mcpyard/trust";
import type { Command, PanelControl } from "../view.js";
import { ReviewView } from "./review.js";
import { connectionOf, currentStatus, start } from "./server.js";
import { whyNotRunning } from "./server-text.js";

/** Reconnect, disable or enable, approve and reject, for one entry. */
export function changeCommands(panel: PanelControl, status: ServerStatus): Command[] {
  const { yard } = panel;
  const { state, entry } = status;
  const { name, scope } = entry;
  const connection = connectionOf(yard, status);
  const notOfProject =
    scope !== "project" &&
    `Only project entries are approved or rejected, and this one is in ${scope} scope.`;

  /** Shows what a change to the stored choices has led to. */
  async function settle(message: string): Promise<void> {
    await yard.reload();
    const now = currentStatus(yard, status);
    const fresh = now && connectionOf(yard, now);
    if (fresh?.state === "idle") panel.background(start(yard, fresh));
    panel.notify(message, "green");
  }

  async function toggle(): Promise<void> {
    await setServerEnabled(name, state === "disabled", { ...yard.options, scope });
    await settle(`${state === "disabled" ? "Enabled" : "Disabled"} "${name}" in this project`);
  }

  async function reject(): Promise<void> {
    await rejectEntry(name, yard.options);
    await settle(`Rejected "${name}" for this project`);
  }

  const onApproved = () => settle(`Approved "${name}" for this project`);
  return [
    {
      keys: ["r"],
      label: "Reconnect",
      obstacle: !connection && whyNotRunning(status),
      run: () => reconnect(panel, connection as Connection, `Reconnected "${name}"`),
    },
    {
      keys: ["d"],
      label: state === "disabled" ? "Enable" : "Disable",
      obstacle: state !== "enabled" && state !== "disabled" && whyNotRunning(status),
      run: toggle,
    },
    {
      keys: ["a"],
      label: "Approve",
      obstacle:
        notOfProject ||
        (state === "enabled" || state === "disabled"
          ? "It is approved already."
          : state !== "pending" && state !== "rejected" && whyNotRunning(status)),
      run: () => panel.open(new ReviewView(panel, name, { onApproved, reject })),
    },
    {
      keys: ["x"],
      label: "Reject",
      obstacle: notOfProject || (state === "rejected" && "It is rejected already."),
      run: reject,
    },
  ];
}

/** Restarts a server here, and in every gateway that runs for this project. */
export function reconnect(panel: PanelControl, connection: Connection, message?: string): void {
  const restarted = panel.yard.reconnect(connection.name, { everywhere: true }).then(
    () => message && panel.notify(message, "green"),
    (error) => {
      // The first is on screen already, and the second means that a later key has overtaken this one.
      if (error !== connection.error && errorCode(error) !== "SERVER_STOPPED") throw error;
    },
  );
  panel.background(restarted);
}
