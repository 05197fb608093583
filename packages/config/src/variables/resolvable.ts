import type { Scope } from "../entry/entry.js";
import type { ServerDefinition } from "../entry/schema.js";

/** What resolving needs to know. An `ApprovedServer` is one. */
export interface Resolvable {
  readonly name: string;
  readonly scope: Scope;
  readonly definition: ServerDefinition;
  /** Where it runs unless it sets `cwd`. */
  readonly folder: string;
  readonly projectRoot: string;
  /** It is the user's for every project, so `folder` is just where they happen to be and may supply no code. */
  readonly isVisitor?: boolean;
}
