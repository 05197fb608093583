export type { SignInPrompt, SignInResult, SignInStatus, SignOutResult } from "@mcpyard/oauth";
export { signedInAccounts } from "./accounts.js";
export { type ServerSignInOptions, signIn, signInStatus, signOut } from "./actions.js";
export { clientSecretKeeper } from "./client-secret.js";
export { forgetSignIn } from "./forget.js";
