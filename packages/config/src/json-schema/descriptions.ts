import type { OAuthSettings, RemoteDefinition, StdioDefinition, TlsSettings } from "../entry/schema.js";

type Key = Exclude<
  keyof StdioDefinition | keyof RemoteDefinition | keyof OAuthSettings | keyof TlsSettings,
  "typeInferred"
>;

/** What an editor shows for each key of an entry. They are not in the schemas, which every command loads. */
export const ENTRY_DESCRIPTIONS: Readonly<Record<Key, string>> = {
  type: "The transport. Without it, a command means stdio, and a url is tried as HTTP and then as SSE.",
  command: "The program that runs the server.",
  args: "Its arguments. They may refer to ${VAR} or ${VAR:-default}.",
  env: "Variables to add to those that it inherits.",
  inheritEnv: "Globs of the secret-looking variables that it inherits, or true for all.",
  envFile: "A file of NAME=value lines to add to its environment.",
  url: "The server's http:// or https:// address.",
  headers: "Headers for every request. Refer to a secret as ${VAR}.",
  headersHelper: "A shell command that prints more headers as a JSON object.",
  cwd: "Where it runs. Default: the project's root for a local entry, else the working folder.",
  timeout: "How long a tool call may take, in milliseconds. A value under 1000 is ignored.",
  alwaysLoad: "List its tools up front, even where others are deferred.",
  disabled: "Keep the entry, but do not run it.",
  includeTools: "Globs of the only tools to offer.",
  excludeTools: "Globs of tools to withhold.",
  tls: "Certificates, for a server behind a private authority or one that asks for the client's.",
  caFile: "A PEM file of more authorities to trust.",
  certFile: "A PEM file with the client's certificate, and its key unless keyFile is given.",
  keyFile: "A PEM file with that certificate's key.",
  oauth: "Sign-in settings, where the defaults will not do.",
  enabled: "False never signs in to this server.",
  clientId: "The id of a client that is already registered.",
  clientSecret: "That client's secret. Refer to it as ${VAR}.",
  clientSecretFile: "A file that holds that client's secret.",
  privateKey: "That client's private key, in place of a secret. Refer to it as ${VAR}.",
  privateKeyFile: "A file that holds that private key, as PEM or a JWK.",
  kid: "The key id that the provider knows the key by.",
  clientMetadataUrl: "The address of a client metadata document, to use as the client id.",
  callbackPort: "A fixed loopback port for the redirect.",
  redirectUri: "The redirect address that the client is registered with.",
  scopes: "The scopes to ask for, separated by spaces.",
  authServerMetadataUrl: "The authorization server's metadata, if it cannot be discovered.",
  authorizationParams: 'More parameters for the request that begins a sign-in. "" leaves one out.',
  resource: "The resource indicator to send in place of the server's own, or false for none.",
  assumePkce: "Sign in with S256 at a provider that does not list it.",
  dpop: "Bind tokens to a key. Default: where the server demands it.",
  grant: "How to sign in. Default: authorization_code.",
};
