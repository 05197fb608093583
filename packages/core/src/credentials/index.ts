export { homeTag } from "./keychain.js";
export { type CredentialOptions, type CredentialStore, openCredentialStore } from "./store.js";
