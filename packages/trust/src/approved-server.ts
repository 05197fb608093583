import type { Scope, ServerDefinition, ValidEntry } from "@mcpyard/config";
import { YardError } from "@mcpyard/core";

declare const approved: unique symbol;

/** Proof that an entry may run. Only this package makes one, and it cannot be changed or copied. */
export interface ApprovedServer {
  readonly [approved]: true;
  readonly name: string;
  readonly scope: Scope;
  readonly source: string;
  /** Not expanded: pass the server to `resolveServer` when it is about to run. */
  readonly definition: ServerDefinition;
  /** Where it runs unless it sets `cwd`. */
  readonly folder: string;
  readonly projectRoot: string;
  /** It is the user's for every project, so `folder` is just where they happen to be and may supply no code. */
  readonly isVisitor?: boolean;
  digest(): string;
}

const issued = new WeakSet<object>();

export function issueApproval(
  entry: ValidEntry,
  place: Pick<ApprovedServer, "folder" | "projectRoot" | "isVisitor">,
): ApprovedServer {
  const { name, scope, source, definition, digest } = entry;
  const server = deepFreeze({ name, scope, source, definition, ...place, digest });
  issued.add(server);
  return server as ApprovedServer;
}

/** Throws `NOT_APPROVED` for anything that did not come through the gate. */
export function assertApproved(server: unknown): asserts server is ApprovedServer {
  if (issued.has(server as object)) return;
  throw new YardError("NOT_APPROVED", "Only an ApprovedServer can be used here", {
    hint: "Take one from loadServers() in @mcpyard/trust; pass your own entries as its `sources`.",
  });
}

function deepFreeze<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  for (const item of Object.values(value)) deepFreeze(item);
  return Object.freeze(value);
}
