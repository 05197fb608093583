export { type ApprovedServer, assertApproved } from "./approved-server.js";
export { approveServer, rejectServer, resetProjectChoices } from "./decisions.js";
export { describeEntry } from "./describe.js";
export { commandFor, findServer, requireApproved, unavailableError } from "./find.js";
export {
  type ListOptions,
  loadServers,
  type ServerList,
  type ServerState,
  type ServerStatus,
} from "./load-servers.js";
export { findRemovable, forgetServer, type RemovableEntry } from "./remove.js";
export { type Review, reviewServer } from "./review.js";
export { detailServer, type ServerDetails, type ServerSummary, summarizeServer } from "./summary.js";
export { type SwitchOptions, setServerEnabled } from "./switches.js";
export { copyFromClaude, type SyncResult } from "./sync.js";
