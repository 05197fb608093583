export { createEndpoint, type Endpoint, type EndpointOptions } from "./endpoint.js";
export { type GuardOptions, guards } from "./guards/all.js";
export type { Guard } from "./guards/guard.js";
export { type HostGuardOptions, hostGuard } from "./guards/host.js";
export { type OriginGuard, type OriginGuardOptions, originGuard } from "./guards/origin.js";
export { tokenGuard } from "./guards/token.js";
export { type HttpOptions, type Listener, serveHttp } from "./listen.js";
export { readToken } from "./token-source.js";
