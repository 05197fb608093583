import { isRecord } from "@mcpyard/core";
import { literalSecrets } from "@mcpyard/core/secrets";
import { mapTexts } from "./draft.js";
import type { Draft } from "./format.js";
import { type ClientName, FORMATS } from "./formats/index.js";
import { splitText, variableName } from "./syntax.js";

/** Ours for the settings that a client goes on applying to a bridge. */
const STILL_APPLIED = ["timeout", "alwaysLoad", "disabled", "includeTools", "excludeTools"];

/** In every spelling that an entry is read in. */
const CONNECTION_KEYS =
  /^(type|transport(Type)?|command|args|env|environment|envFile|cwd|url|(server|http|base)Url|headers(Helper)?|o?auth)$/;

/** The part of a client's entry that is about how it treats the server, and not how to reach it. */
export function clientSettings(client: ClientName, raw: unknown): Draft {
  const { fields, connectionKeys = [] } = FORMATS[client];
  const moved = fields.flatMap(({ ours, theirs = ours }) => (STILL_APPLIED.includes(ours) ? [] : theirs));
  const stays = ([key, value]: [string, unknown]) =>
    !CONNECTION_KEYS.test(key) &&
    ![...moved, ...connectionKeys].includes(key) &&
    // Rules name tools, such as `get_token`, which is no secret.
    (typeof value !== "string" || literalSecrets({ [key]: value }).length === 0);
  return Object.fromEntries(Object.entries(isRecord(raw) ? raw : {}).filter(stays));
}

/**
 * An entry in which whatever only the client can fill in, such as a prompt or its workspace, is a
 * variable; and those variables, for the client to set on the bridge.
 */
export function leaveToClient(
  client: ClientName,
  raw: unknown,
): { raw: unknown; env: Record<string, string> } {
  const { syntax } = FORMATS[client];
  const names = new Map<string, string>();
  function variableFor(written: string, words: string): string {
    const plain = `MCP_${variableName(words)}`;
    const isTaken = [...names].some(([other, name]) => name === plain && other !== written);
    if (!names.has(written)) names.set(written, isTaken ? `${plain}_${names.size}` : plain);
    return names.get(written) as string;
  }
  const replaced = mapTexts(raw, "", (text) =>
    splitText(text, syntax)
      .map((part) => {
        if (typeof part === "string") return part;
        const { kind, name, written } = part;
        if (kind === "foreign") return syntax.env?.(variableFor(written, name));
        const isWorkspace = kind === "builtin" && name.startsWith("workspaceFolder");
        return isWorkspace && syntax.builtins?.includes(name)
          ? syntax.env?.(variableFor(written, name))
          : written;
      })
      .join(""),
  );
  return { raw: replaced, env: Object.fromEntries([...names].map(([written, name]) => [name, written])) };
}
