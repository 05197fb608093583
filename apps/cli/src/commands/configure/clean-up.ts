import type { CleanUp } from "@mcpyard/manage";
import { note } from "../../terminal/output.js";

export function reportCleanUp({ forgotSignIn, deletedBundles }: CleanUp): void {
  if (forgotSignIn) note("Forgot its sign-in.");
  for (const folder of deletedBundles) note(`Deleted the bundle in ${folder}`);
}
