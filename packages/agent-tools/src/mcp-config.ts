import type { CallOptions, Yard } from "@mcpyard/client";
import { formatProblem, WRITABLE_SCOPES } from "@mcpyard/config";
import { explainError, printable, YardError } from "@mcpyard/core";
import { defineTool } from "@mcpyard/server-kit/tool";
import { findServer, type ServerStatus, summarizeServer, unavailableError } from "@mcpyard/trust";
import * as z from "zod/mini";
import type { ChangeHooks, PLANNERS, Wish } from "./changes.js";
import { detailForModel, explainToModel } from "./for-model.js";
import { authorize, type PermissionOptions } from "./permission.js";
import { type Definition, isOffered, LISTING_WAIT_MS, report } from "./tool.js";

const input = z.strictObject({
  action: z.enum(["list", "get", "add", "remove", "enable", "disable", "reconnect"]),
  name: z.optional(z.string().check(z.describe("The server's name. Every action but list needs it."))),
  config: z.optional(
    z
      .looseObject({})
      .check(
        z.describe(
          'For add: an entry as in .mcp.json, either {"command": "npx", "args": ["-y", "pkg"], "env": {}} or ' +
            '{"type": "http", "url": "https://…", "headers": {}}. Write a secret as ${VARIABLE}, never its value.',
        ),
      ),
  ),
  scope: z.optional(
    z
      .enum(WRITABLE_SCOPES)
      .check(
        z.describe(
          "Where add writes: project (the default; .mcp.json, shared with the team), local (this user, this " +
            "project) or user (this user, everywhere). For other actions, which entry if several have the name.",
        ),
      ),
  ),
});

export function mcpConfigTool(yard: Yard, options: PermissionOptions & ChangeHooks): Definition {
  const spec = {
    name: "McpConfig",
    description:
      "Shows and changes the configured MCP servers. list and get are free, and mask secrets. add, remove, " +
      "enable, disable and reconnect need the user's permission. An added server's tools are available at " +
      "once. Only the user can approve a server that is pending.",
    input,
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  };
  return defineTool({
    ...spec,
    run: async ({ action, name, ...rest }, context) => {
      await yard.reload();
      if (action === "list") {
        const { statuses, problems } = yard.servers;
        const servers = statuses.map((status) => ({
          ...summarizeServer(status),
          ...liveState(yard, status, context),
        }));
        return report({ servers, problems: problems.map(formatProblem) });
      }
      if (name === undefined) throw new YardError("NAME_INVALID", `"${action}" needs "name"`);
      if (action === "get") {
        const status = findServer(yard.servers, name, rest.scope);
        return report({ ...detailForModel(status), ...liveState(yard, status, context) });
      }
      await change(yard, action, { name, ...rest }, options, context);
      if (action === "remove") return report({ action, name, state: "removed" });
      const scope = action === "add" ? (rest.scope ?? "project") : rest.scope;
      return report({ action, ...(await outcome(yard, findServer(yard.servers, name, scope), context)) });
    },
  });
}

async function change(
  yard: Yard,
  action: keyof typeof PLANNERS,
  wish: Wish,
  options: PermissionOptions & ChangeHooks,
  { ask, signal }: CallOptions,
): Promise<void> {
  // Most sessions change nothing, and need none of the code that does.
  const planOf = (await import("./changes.js")).PLANNERS[action];
  const shown = planOf(yard, wish, options);
  const warnings = (shown.loosens ?? []).map((line) => `Loosens   ${line}`);
  const request = { action, server: wish.name, message: [...shown.lines, ...warnings].join("\n") };
  const permissionMode =
    warnings.length > 0 && options.permissionMode === "allow" ? "default" : options.permissionMode;
  const allowedBy = await authorize(request, {
    ...options,
    permissionMode,
    ask,
    signal,
    app: yard.options.app,
  });
  await yard.reload();
  const plan = planOf(yard, wish, options);
  if (plan.subject !== shown.subject) {
    throw new YardError(
      "DIGEST_MISMATCH",
      `Nothing was changed: "${printable(wish.name)}" was edited while the user was asked`,
    );
  }
  await plan.apply(allowedBy);
  await yard.reload();
}

/** What the agent can do with the server now. */
async function outcome(yard: Yard, status: ServerStatus, call: CallOptions) {
  const summary = summarizeServer(status);
  if (status.state === "disabled") return summary;
  if (status.state !== "enabled")
    return { ...summary, note: explainError(unavailableError(status), yard.options.app) };
  const connection = connectionOf(yard, status);
  if (!connection) return { ...summary, note: "It is not one of the servers in use here." };
  const options = {
    server: connection.name,
    refresh: connection.state === "connecting",
    waitMs: LISTING_WAIT_MS,
  };
  const tools = (await yard.listTools(options))
    .filter((tool) => isOffered(yard, call, tool))
    .map((tool) => tool.name);
  const note =
    connection.state === "connecting"
      ? "It is still starting. Its tools will appear when it is ready."
      : undefined;
  return { ...summary, ...liveState(yard, status, call), tools, note };
}

function connectionOf(yard: Yard, { state, entry }: ServerStatus) {
  return state === "enabled" ? yard.findConnection(entry.name) : undefined;
}

function liveState(yard: Yard, status: ServerStatus, call: CallOptions) {
  const { state, catalogue, error } = connectionOf(yard, status) ?? {};
  return {
    connection: state,
    toolCount: catalogue?.tools?.length,
    error: error && explainToModel(error, yard, call),
  };
}
