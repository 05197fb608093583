// What several commands say alike.

export const NO_SERVERS = "No servers yet. Add one with: mcpyard add NAME -- COMMAND [ARGS…]";

export const CLIENT_SECRET_HELP = "store the OAuth client's secret, from MCPYARD_CLIENT_SECRET or a prompt";
