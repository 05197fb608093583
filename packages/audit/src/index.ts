export { describeRecord, localTime, type RecordText } from "./describe.js";
export { type LogQuery, LogReader, readLog } from "./read.js";
export type {
  AuditRecord,
  CallOutcome,
  CallRecord,
  ChangeRecord,
  FailureRecord,
  RefusalRecord,
  StartRecord,
  StopRecord,
} from "./record.js";
export * from "./reexports.js";
export { type AuditOptions, logFolder } from "./segments.js";
export { clipName, clipNames, jsonBytes, maskArguments } from "./values.js";
export { AuditLog, type AuditLogOptions } from "./write.js";
