/** The command that hands its next argument to the system's default application, with no shell. */
export function defaultOpener(platform: NodeJS.Platform): [string, ...string[]] {
  // `start` would need cmd.exe, which reads "&" in a URL as the start of another command.
  if (platform === "win32") return ["rundll32.exe", "url.dll,FileProtocolHandler"];
  return [platform === "darwin" ? "open" : "xdg-open"];
}
