export { type CredentialStore, openCredentialStore } from "./store.js";
