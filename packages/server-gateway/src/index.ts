export type { PermissionMode } from "@mcpyard/agent-tools";
export { type Bridges, createBridges, createGateway, type Gateway } from "./gateway.js";
export type { GatewayOptions } from "./options.js";
export * from "./reexports.js";
