export type { PermissionMode } from "@mcpyard/agent-tools";
export { createGateway, type Gateway } from "./gateway.js";
export type { GatewayOptions } from "./options.js";
