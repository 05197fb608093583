import { join } from "node:path";
import {
  assertInsideProject,
  findProject,
  type Problem,
  type Project,
  parseDocument,
  problemFrom,
  type Scope,
} from "@mcpyard/config";
import {
  canonicalJson,
  type Host,
  type HostOptions,
  ownValue,
  printableLines,
  readTextFile,
  resolveHost,
  setOwn,
  updateFile,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import * as z from "zod/mini";
import type { Pin } from "./drift.js";
import { untilInForce } from "./in-force.js";

const FORMAT = 1;

/** Built on use, since most people have no pins. */
function fileSchema() {
  const pinsByName = z.record(
    z.string(),
    z.object({ instructions: z.optional(z.string()), tools: z.record(z.string(), z.object({})) }),
  );
  return z.object({
    version: z.literal(FORMAT),
    servers: pinsByName,
    projects: z.optional(z.record(z.string(), pinsByName)),
  });
}

interface PinFile {
  servers: Record<string, Pin>;
  /** The pins of local entries, by project. Only the user's own file has them. */
  projects?: Record<string, Record<string, Pin>>;
}

/** What says which pin an entry has. */
export interface Pinnable {
  readonly name: string;
  readonly scope: Scope;
  /** A `ServerEntry` has the first, and an `ApprovedServer` the others. They tell Claude Code's local entries from the rest. */
  readonly path?: readonly string[];
  readonly projectRoot?: string;
  readonly isVisitor?: boolean | undefined;
}

/** Whether an entry is the user's own for one project, in our config or in Claude Code's. Moving between them keeps its pin. */
export function isLocalEntry({ scope, path, projectRoot, isVisitor }: Pinnable): boolean {
  if (scope !== "claude") return scope === "local";
  return path ? path[0] === "projects" : projectRoot !== undefined && !isVisitor;
}

/** Whether an entry exists for one project only: the repository's, or a local one. */
export function isOfOneProject(entry: Pinnable): boolean {
  return entry.scope === "project" || isLocalEntry(entry);
}

/** The pins of a project and of its user at one moment. A file is parsed when it is first needed. */
export class Pins {
  /** The project's `mcp-lock.json`, then the user's own file. */
  readonly files: readonly [string, string];
  readonly #project: Project;
  readonly #read = new Map<string, { content: PinFile } | { problem: Problem }>();

  constructor(project: Project, host: Host) {
    this.#project = project;
    this.files = [join(project.root, "mcp-lock.json"), join(yardPaths(host).stateDir, "pins.json")];
  }

  /** A repository's file speaks only for the repository's entries. */
  fileOf({ scope }: Pinnable): string {
    return this.files[scope === "project" ? 0 : 1];
  }

  /** The entry's pin if it has one, or why that cannot be told. */
  find(entry: Pinnable): { pin?: Pin | undefined; problem?: Problem } {
    const file = this.fileOf(entry);
    const known = this.#read.get(file) ?? attempt(file);
    this.#read.set(file, known);
    if ("problem" in known) return known;
    const { servers, projects } = known.content;
    return {
      pin: ownValue(isLocalEntry(entry) ? ownValue(projects, this.#project.key) : servers, entry.name),
    };
  }
}

/** The user's pins and the project's. */
export function readPins(options: HostOptions = {}): Pins {
  const host = resolveHost(options);
  return new Pins(findProject(host.cwd, host.home), host);
}

/** Records an entry's pin, or with `undefined` removes it. Resolves to whether that changed anything. */
export async function setPin(
  entry: Pinnable,
  pin: Pin | undefined,
  options: HostOptions = {},
): Promise<boolean> {
  const host = resolveHost(options);
  const project = findProject(host.cwd, host.home);
  const pins = new Pins(project, host);
  const [file, isShared] = [pins.fileOf(entry), entry.scope === "project"];
  const { pin: old, problem } = pins.find(entry);
  if (!pin && !old && !problem) return false;
  if (isShared) assertInsideProject(project, file);
  const edit = (text: string | undefined) => {
    const content = parse(text, file);
    let owner = content.servers;
    if (isLocalEntry(entry)) {
      content.projects ??= {};
      owner = content.projects[project.key] ??= {};
    }
    if (pin) setOwn(owner, entry.name, pin);
    else delete owner[entry.name];
    // Sorted, and with invisible characters spelled out, for whoever reviews the change.
    return `${printableLines(canonicalJson({ ...content, version: FORMAT }, 2))}\n`;
  };
  const hasChanged = await updateFile(file, edit, { mode: isShared ? 0o644 : 0o600 });
  await untilInForce();
  return hasChanged;
}

function attempt(file: string): { content: PinFile } | { problem: Problem } {
  try {
    return { content: parse(readTextFile(file), file) };
  } catch (error) {
    return { problem: problemFrom(error, file) };
  }
}

function parse(text: string | undefined, file: string): PinFile {
  if (text === undefined) return { servers: {} };
  const { value } = parseDocument(text, file, { keepNumbers: true });
  if (fileSchema().safeParse(value).success) return value as PinFile;
  const { version } = (value ?? {}) as { version?: unknown };
  if (typeof version === "number" && version > FORMAT) {
    throw new YardError("STATE_TOO_NEW", `${file}: written by a newer release (format ${version})`, {
      remedy: { action: "upgrade" },
    });
  }
  throw new YardError("STATE_CORRUPT", `${file}: holds no pins that can be read, so it was left as it is`, {
    hint: "Restore it, or move it away and pin the servers again.",
  });
}
