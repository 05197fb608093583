export { homeTag } from "./keychain.js";
export { type CredentialStore, openCredentialStore } from "./store.js";
