export { type Ask, type AskOptions, askPerson, type Consent, type PermissionRequest } from "./calls/ask.js";
export type { Caller, Step, ToolCall } from "./calls/call.js";
export type { Catalogue, ListKind, Lists, ToolChanges, ToolNote } from "./catalogue/catalogue.js";
export { isVisibleTo, timeLeft } from "./catalogue/catalogue.js";
export type { YardPrompt, YardResource, YardResourceTemplate, YardTool } from "./catalogue/directory.js";
export type { Connection, ConnectionEvents } from "./connection.js";
export type { ListOptions } from "./discovery.js";
export { ServerError } from "./errors.js";
export type { ConnectionState } from "./lifecycle.js";
export type {
  CallOptions,
  ConnectionOptions,
  CreatedTask,
  Elicit,
  Fetch,
  LogMessage,
  Question,
} from "./options.js";
export type { InstallEvent, OnInstall } from "./oversight/launch.js";
export type { OversightOptions } from "./oversight/options.js";
export type { Overseer } from "./oversight/overseer.js";
export type { Oversight } from "./oversight/oversight.js";
export { proxyAwareFetch } from "./proxy.js";
export { requestReconnect } from "./reconnects.js";
export * from "./reexports.js";
export { EVERY_CAPABILITY, OWN_CAPABILITIES, type RelayedClient } from "./relayed-client.js";
export { createConnection } from "./server-connection.js";
export type { ConnectionDetails } from "./session/session.js";
export { openYard, type Yard } from "./yard.js";
export type { YardEvents, YardOptions } from "./yard-options.js";
