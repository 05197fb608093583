export { type Auth, createAuth } from "./auth.js";
export type { AuthFetch, AuthOptions, ClientSettings } from "./context.js";
export type { BrowserPrompt, DevicePrompt, SignInOptions, SignInPrompt } from "./flows/prompt.js";
export type { SignInResult } from "./flows/sign-in.js";
export type { SignOutResult } from "./flows/sign-out.js";
export type { SignInStatus } from "./status.js";
export type { AuthStore } from "./store/own-store.js";
export type { Owner } from "./store/owner.js";
export { readSignedInNames, reviewAccounts } from "./store/review.js";
