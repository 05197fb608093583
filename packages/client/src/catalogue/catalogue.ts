import { isRecord } from "@mcpyard/core";
import type {
  Prompt,
  Resource,
  ResourceTemplateType,
  ServerCapabilities,
  Tool,
} from "@modelcontextprotocol/client";

/** What a server lists. */
export interface Lists {
  readonly tools: readonly Tool[];
  readonly prompts: readonly Prompt[];
  readonly resources: readonly Resource[];
  readonly resourceTemplates: readonly ResourceTemplateType[];
}

/** One of a server's lists. */
export type ListKind = keyof Lists;

export const LIST_KINDS = ["tools", "prompts", "resources", "resourceTemplates"] as const;

/** Why a tool is not offered just as its server lists it. */
export interface ToolNote {
  readonly tool: string;
  /** `hidden` is by the entry's own `includeTools` or `excludeTools`; `excluded` is for a fault. */
  readonly action: "hidden" | "excluded" | "repaired" | "renamed";
  readonly reason: string;
}

/** What is known of a server's offer. A list is absent until the server, or the cache, has given it. */
export interface Catalogue extends Partial<Lists> {
  readonly notes: readonly ToolNote[];
  /** When the server last listed its tools, in milliseconds since the epoch. */
  readonly listedAt?: number;
  /** The server's advice to models on how to use it. */
  readonly instructions?: string;
  /** What the server declared at its last handshake. */
  readonly capabilities?: ServerCapabilities;
  /** When each list runs out, for a server that says how long its lists hold. */
  readonly expiresAt?: Partial<Record<ListKind, number>>;
}

/** How much longer the server vouches for a list. */
export function timeLeft({ expiresAt }: Catalogue, kind: ListKind): number {
  return Math.max((expiresAt?.[kind] ?? Infinity) - Date.now(), 0);
}

/** One answer to a listing, with every page. */
export interface Listing {
  readonly items: readonly object[];
  readonly notes: readonly ToolNote[];
  /** How long it holds, if the server says. */
  readonly ttlMs?: number | undefined;
}

/** How the tools differ after a refresh, by the server's own names. */
export interface ToolChanges {
  readonly added: readonly string[];
  readonly changed: readonly string[];
  readonly removed: readonly string[];
}

export function diffTools(before: readonly Tool[] = [], after: readonly Tool[] = []): ToolChanges {
  const index = (tools: readonly Tool[]) => new Map(tools.map((tool) => [tool.name, JSON.stringify(tool)]));
  const [old, current] = [index(before), index(after)];
  return {
    added: [...current.keys()].filter((name) => !old.has(name)),
    changed: [...current.keys()].filter((name) => old.has(name) && old.get(name) !== current.get(name)),
    removed: [...old.keys()].filter((name) => !current.has(name)),
  };
}

/** An MCP App may keep a tool for its own view, or for the model. */
export function isVisibleTo(user: "model" | "app", { _meta }: Tool): boolean {
  const visibility = isRecord(_meta?.ui) ? _meta.ui.visibility : undefined;
  return !Array.isArray(visibility) || visibility.includes(user);
}
