export type { InstallerOptions } from "./installer.js";
export * from "./reexports.js";
export { type Command, type PackageRequest, parsePackageRequest, runnerOf } from "./request.js";
export { withItsSources } from "./sources.js";
export { foldersUp, localCommand, localCopy, resolveVersion, runnerFolder } from "./version.js";
