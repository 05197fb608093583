// What this package's API takes, gives and throws, for a host that has installed no other.
export type {
  ConfigFile,
  ConfigOptions,
  EntryContent,
  Gap,
  HostSource,
  InheritEnv,
  InvalidEntry,
  JsonDocument,
  Problem,
  Project,
  Scope,
  ServerDefinition,
  ServerEntry,
  Transport,
  ValidEntry,
} from "@mcpyard/config";
export {
  type App,
  type Env,
  type ErrorCode,
  type Host,
  type HostOptions,
  type Logger,
  type Remedy,
  type StateFile,
  YardError,
} from "@mcpyard/core";
