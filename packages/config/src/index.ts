export { type ClaudeServers, readClaudeServers } from "./claude-copy.js";
export {
  type AddOptions,
  type AddResult,
  addServer,
  addServers,
  type EditOptions,
  type EditResult,
  prepareEntry,
  removeServer,
  setSyncFromClaude,
  WRITABLE_SCOPES,
  type WritableScope,
} from "./edit.js";
export {
  type EntryContent,
  entryDigest,
  entryJson,
  type ParsedEntry,
  parseEntry,
} from "./entry/definition.js";
export { type InvalidEntry, SCOPES, type Scope, type ServerEntry, type ValidEntry } from "./entry/entry.js";
export { parseEntryText } from "./entry/from-text.js";
export { gatewayServes, runsGateway } from "./entry/gateway.js";
export type {
  InheritEnv,
  OAuthSettings,
  RemoteDefinition,
  ServerDefinition,
  StdioDefinition,
  TlsSettings,
  Transport,
} from "./entry/schema.js";
export { describeTarget } from "./entry/target.js";
export type { RemoteConfig, ServerConfig, StdioConfig } from "./entry/written.js";
export { type JsonDocument, type JsonPath, type ParseOptions, parseDocument } from "./jsonc/document.js";
export { appendItems, type EditPath, removeKey, setKeys } from "./jsonc/edit.js";
export { isInlineJson, loadConfig } from "./load.js";
export type { Config, ConfigFile, ConfigOptions, Gap, HostSource } from "./options.js";
export { formatProblem, type Problem, problemFrom } from "./problem.js";
export {
  assertInsideProject,
  findProject,
  findRepository,
  folderOfKey,
  type Project,
  projectFile,
} from "./project.js";
export * from "./reexports.js";
export { claudeCodeFile, claudeDesktopFile, isClaudeDesktop, isClaudeLocal } from "./sources/claude.js";
export { claudeRules, claudeSettingsFiles } from "./sources/claude-denials.js";
export { valueAt } from "./sources/server-map.js";
export { projectKeys, projectsWithEntry, readUserConfig } from "./sources/user-config.js";
export { describeWithheld } from "./variables/environment.js";
export { inheritedNames } from "./variables/passed.js";
export { definitionReferences, mapTemplates, namesInCommand } from "./variables/references.js";
export { hasRelativePath, isPlainlyRelative, isRelativePath } from "./variables/relative-paths.js";
export type { Resolvable } from "./variables/resolvable.js";
export {
  type FilledServer,
  fillServer,
  type ResolvedServer,
  type ResolveOptions,
  resolveServer,
} from "./variables/resolve.js";
export { isOfSession } from "./variables/session.js";
export { scriptIndex } from "./variables/shell.js";
export {
  type StoredSecret,
  secretIndex,
  secretValue,
  secretValues,
  storedSecretsOf,
} from "./variables/stored.js";
