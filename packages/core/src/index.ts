export { untilAborted } from "./abort.js";
export { type App, MCPYARD, spellOption } from "./app.js";
export { steadyNow } from "./clock.js";
export { type Env, mergeEnv } from "./env.js";
export { ERROR_CODES, type ErrorCode } from "./error-codes.js";
export {
  errorCode,
  errorMessage,
  explainError,
  joinLines,
  YardError,
  type YardErrorOptions,
} from "./errors.js";
export { ExactNumber, parseExact, stringifyExact, withPlainNumbers, withSpellings } from "./exact-json.js";
export { FileStamps, statOf } from "./file-stamps.js";
export { sha256 } from "./hash.js";
export {
  type Host,
  type HostOptions,
  inheritedEnv,
  migrationsFile,
  resolveHost,
  signInsFile,
  xdgFolder,
  type YardPaths,
  yardPaths,
} from "./host.js";
export { canonicalJson, isDeeperThan, isRecord, mapValues, ownValue, setOwn } from "./json.js";
export { LineReader } from "./lines.js";
export { type LockOptions, withLock } from "./lock.js";
export { type Logger, silentLogger } from "./logger.js";
export { isLoopback } from "./loopback.js";
export { onFirstUse } from "./on-first-use.js";
export { expandHome, isInside, realTarget } from "./paths.js";
export { isPlaceholder, PLACEHOLDER_TIME } from "./placeholder.js";
export { ownerHasEnded, ownerName, processSpace } from "./process-id.js";
export { proxyFor } from "./proxy.js";
export { quietly } from "./quietly.js";
export { readTextFile } from "./read-file.js";
export { type CommandRemedy, describeRemedy, type Remedy, remedyCommand } from "./remedy.js";
export { type StateFile, type StateFormat, stateFile } from "./state-file.js";
export { closestName, didYouMean, editDistance } from "./suggest.js";
export {
  BUILTINS,
  escapeTemplate,
  fillTemplate,
  LITERAL_DOLLAR,
  parseTemplate,
  type Reference,
  referencesIn,
  type Template,
} from "./template.js";
export { counted, printable, printableLines, shellQuote } from "./text.js";
export { replaceFile, updateFile, type WriteOptions } from "./update-file.js";
export { VERSION } from "./version.js";
export { whenFree } from "./when-free.js";
