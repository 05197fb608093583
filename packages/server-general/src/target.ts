import { closeSync, constants, existsSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { errorCode, expandHome, type Host, printable, YardError } from "@mcpyard/core";

const SCHEMES = ["http:", "https:", "mailto:"];

const extensions = (list: string) => new RegExp(`\\.(${list.trim().split(/\s+/).join("|")})[. ]*$`, "i");

/** Programs, installers, and shortcuts that lead to either. Some are folders on macOS. */
const RUNS = extensions(`
  app appimage apk application appref-ms appx appxbundle action bash bat chm cmd com command cpl csh deb desktop
  diagcab dmg exe fileloc fish flatpak flatpakref gadget hta inetloc inf jar jnlp kdelnk kext ksh library-ms lnk
  mobileconfig mpkg msc msi msix msixbundle msp pif pkg prefpane ps1 pyz reg rpm run saver scf scpt scptd scr
  search-ms settingcontent-ms sh snap terminal tool url vbe vbs webloc workflow wsf wsh zsh
  afploc appinstaller ftploc ins isp msh mst msu psc1 pyzw rdp sct searchconnector-ms shb shs theme themepack
  vncloc vsto website wflow wsb wsc xbap xll`);

/** Source files that Linux desktops show, and that other systems hand to an interpreter. */
const RUNS_OFF_LINUX = extensions("ahk js jse pl py pyc pyw rb tcl vb ws");

/** Asked to open `docs`, Windows looks for these beside it. */
const TRIED_FIRST = [".com", ".exe", ".bat", ".cmd", ".pif", ".lnk"];

/** Openers go by content too: scripts, ELF, Windows and Mach-O programs, Finder aliases, and launchers. */
const PROGRAM_START =
  /^(#!|\x7fELF|MZ[\x80-\xff]|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|book\0{4}mark)|(^|\n)\[Desktop Entry\]/;

/** The one argument that the opener gets for `path`. Throws for anything that it would run. */
export function checkTarget(path: string, host: Host, platform: NodeJS.Platform): string {
  const refuse = (reason: string, hint?: string) =>
    new YardError("OPEN_REFUSED", `Cannot open "${printable(path.slice(0, 300))}": ${reason}`, { hint });

  // One letter before the colon is a drive.
  if (/^\s*[a-z][a-z\d+.-]+:/i.test(path)) {
    const url = URL.canParse(path) ? new URL(path) : undefined;
    if (!url || !SCHEMES.includes(url.protocol)) {
      throw refuse("it is not an http, https or mailto URL", "Give a local file by its path.");
    }
    if (url.protocol === "mailto:" && [...url.searchParams.keys()].some((key) => /^attach/i.test(key))) {
      throw refuse("a mailto URL may not attach files");
    }
    // A mailto URL keeps these as typed, and an opener may pass its argument to a shell.
    return url.href.replace(/[ "<>`]/g, encodeURIComponent);
  }

  // Windows sends the user's credentials to whichever machine such a path names.
  if (platform === "win32" && /^[/\\]{2}|.{2}:/.test(path))
    throw refuse("it is a network path or a data stream");
  const named = resolve(host.cwd, expandHome(path, host.home));
  let real: string;
  try {
    real = realpathSync.native(named);
  } catch (error) {
    throw refuse(errorCode(error) === "ENOENT" ? "there is no such file or folder" : `${errorCode(error)}`);
  }
  const stats = statSync(real);
  if (!stats.isFile() && !stats.isDirectory()) throw refuse("it is not a file or a folder");
  const hasName = (pattern: RegExp) => pattern.test(named) || pattern.test(real);
  const runs = stats.isDirectory()
    ? platform === "darwin" && (hasName(RUNS) || existsSync(join(real, "Contents/MacOS")))
    : hasName(RUNS) ||
      (platform !== "linux" && hasName(RUNS_OFF_LINUX)) ||
      (platform !== "win32" && (stats.mode & 0o111) !== 0) ||
      PROGRAM_START.test(startOf(real));
  if (runs) throw refuse("the system would run it as a program", "Open the folder that holds it instead.");
  const namesake = platform === "win32" && TRIED_FIRST.find((extension) => existsSync(real + extension));
  if (namesake) throw refuse(`the system would run the ${namesake} file of the same name instead`);
  return real;
}

function startOf(file: string): string {
  const start = Buffer.alloc(256);
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return start.toString("latin1", 0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}
