export { type ApprovedServer, assertApproved } from "./approved-server.js";
export { approveServer, rejectServer, resetProjectChoices } from "./decisions.js";
export { describeEntry } from "./describe.js";
export {
  assertNamedConfigsRead,
  assertSourcesValid,
  findServer,
  requireApproved,
  unavailableError,
} from "./find.js";
export {
  type GateOptions,
  loadServers,
  type ServerList,
  type ServerState,
  type ServerStatus,
} from "./load-servers.js";
export * from "./reexports.js";
export { type Review, type ReviewOptions, reviewServer } from "./review.js";
export { detailServer, type ServerDetails, type ServerSummary, summarizeServer } from "./summary.js";
