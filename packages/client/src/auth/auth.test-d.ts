import type { ValidEntry } from "@mcpyard/config";
import { signIn, signInStatus, signOut } from "./index.js";

declare const entry: ValidEntry;

// @ts-expect-error: not approved
void signIn(entry);
// @ts-expect-error: not approved
void signOut(entry);
// @ts-expect-error: not approved
void signInStatus(entry);
