/** The variables that say where our files, and Claude's, are. */
export const FOLDER_VARIABLES: readonly string[] = [
  "XDG_CONFIG_HOME",
  "XDG_STATE_HOME",
  "XDG_DATA_HOME",
  "XDG_CACHE_HOME",
  "CLAUDE_CONFIG_DIR",
];

/** The variables that name proxies and certificate authorities. */
export const NETWORK_VARIABLES: readonly string[] = [
  ...["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  ...["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE"],
];

/**
 * What mcpyard's own servers need from a client that strips its servers' environment: our folders and
 * settings, and the way to the network, the keychain and the desktop.
 */
export const OWN_SERVER_VARIABLES: readonly string[] = [
  ...FOLDER_VARIABLES,
  ...["CREDENTIAL_STORE", "START_TIMEOUT_MS", "MAX_MESSAGE_BYTES", "DEBUG"].map((name) => `MCPYARD_${name}`),
  ...["MCPYARD_DEPTH", "MCPYARD_IN_GATEWAY", "MCPYARD_OUTER_ENV"],
  ...NETWORK_VARIABLES,
  ...["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "TMPDIR"],
  ...["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "BROWSER", "SSH_CONNECTION"],
];
