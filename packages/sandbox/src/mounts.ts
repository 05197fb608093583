// Lays out the files that a sandbox sees, as arguments for bubblewrap. What is not mounted does not exist there.
import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { isInside, printable, YardError } from "@mcpyard/core";
import { entriesOf, type Frozen, guardOf, sealsFor } from "./frozen.js";
import { linksTo } from "./links.js";
import { SCRATCH } from "./network/inside.js";

export const SYSTEM = [
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib32",
  "/lib64",
  "/etc",
  "/opt",
  "/nix/store",
  "/sys/devices/system/cpu",
];
/** Only root could read them, and root may be who runs us. */
const SYSTEM_SECRETS = [
  "/etc/shadow",
  "/etc/shadow-",
  "/etc/gshadow",
  "/etc/gshadow-",
  "/etc/ssh",
  "/etc/ssl/private",
];
/** One by one. Bubblewrap's own `/dev` takes a second user namespace, in which no low port can be opened. */
const DEVICES = ["null", "zero", "full", "random", "urandom"];
const DEVICE_LINKS = { fd: "", stdin: "/0", stdout: "/1", stderr: "/2" };

export interface View {
  readonly cwd: string;
  readonly home: string;
  readonly read: readonly string[];
  readonly write: readonly string[];
  /** Readable, and may be a stranger's. */
  readonly project: readonly string[];
  readonly program: readonly string[];
  /** Writable copies, each shown in the place of its original. */
  readonly copies: readonly (readonly [copy: string, original: string])[];
  /** Out of sight even inside an allowed folder, and whatever is allowed inside them. */
  readonly hidden: readonly string[];
  /** Never writable, even inside a writable folder. */
  readonly frozen: readonly Frozen[];
  /** Ours to give, and so shown even inside a hidden folder. */
  readonly own: { readonly read: readonly string[]; readonly write: readonly string[] };
}

type Access = "read" | "write" | "none";

export interface Layout {
  readonly mounts: readonly string[];
  /** They must be there before `mounts` are used. */
  readonly placeholders: readonly Frozen[];
  /** The paths that only a mount of their own keeps from being written. */
  readonly guarded: readonly string[];
  /** Allowed folders in which nothing can be added, removed or renamed, to protect a file there. */
  readonly sealed: readonly string[];
}

export function layOut(view: View): Layout {
  const mounts = new Map<string, Access>();
  const links = new Map<string, string>();
  const accessTo = (path: string): Access =>
    mounts.get(path) ?? (dirname(path) === path ? "none" : accessTo(dirname(path)));
  const hidden = [...view.hidden, ...SYSTEM_SECRETS].flatMap(realPaths);
  assertNoPlantedLink(view);

  function grant(paths: readonly string[], access: Access, { isOwn = false } = {}): void {
    for (const path of paths) {
      const [real] = realPaths(path);
      if (!real || (!isOwn && hidden.some((folder) => isInside(folder, real)))) continue;
      for (const [link, target] of linksTo(path)) links.set(link, target);
      if (accessTo(real) !== "write" && accessTo(real) !== access) mounts.set(real, access);
    }
  }
  function restrict(paths: readonly string[], access: Access): void {
    for (const path of paths)
      if (accessTo(path) === "write" || (access === "none" && accessTo(path) === "read"))
        mounts.set(path, access);
  }

  grant(SYSTEM, "read");
  restrict(
    realPaths(view.home).filter((home) => dirname(home) !== home),
    "none",
  );
  const frozen = view.frozen.map(guardOf);
  // A repository's policy can narrow an allowed folder to a path within a frozen one.
  const isFrozen = (real: string) => frozen.some(({ path }) => path !== real && isInside(path, real));
  grant(
    view.write.filter((path) => !realPaths(path).some(isFrozen)),
    "write",
  );
  grant([...view.write, ...view.read, ...view.project, ...view.program], "read");
  restrict(hidden, "none");
  grant(view.own.write, "write", { isOwn: true });
  grant(view.own.read, "read", { isOwn: true });
  const sealed = [...new Set(view.frozen.flatMap(sealsFor))].filter((folder) => accessTo(folder) === "write");
  for (const folder of sealed) mounts.set(folder, "read");
  for (const entry of sealed.flatMap(entriesOf))
    if (!mounts.has(entry) && !frozen.some(({ path }) => isInside(path, entry))) mounts.set(entry, "write");
  const guards = frozen.filter(({ path }) => accessTo(path) === "write");
  restrict(
    guards.map(({ path }) => path),
    "read",
  );
  // A mount point cannot be renamed, so nothing is freed by moving a folder above it.
  for (const [path] of [...mounts].filter(([, access]) => access !== "write")) {
    for (let above = dirname(path); !mounts.has(above) && accessTo(above) === "write"; above = dirname(above))
      mounts.set(above, "write");
  }

  const outermostFirst = [...mounts].sort(([a], [b]) => a.length - b.length);
  const isFolder = (path: string) => statSync(path).isDirectory();
  const emptied = outermostFirst
    .filter(([path, access]) => access === "none" && isFolder(path))
    .map(([path]) => path);
  const [cwd = "/"] = realPaths(view.cwd);
  const words = [
    ...outermostFirst.flatMap(([path, access]) => {
      // An entry of a sealed folder may be gone by now.
      if (access !== "none") return [access === "read" ? "--ro-bind" : "--bind-try", path, path];
      return isFolder(path) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
    }),
    ...view.copies.flatMap(([copy, original]) => ["--bind", copy, realpathSync.native(original)]),
    ...[...links].flatMap(([link, target]) => (accessTo(link) === "none" ? ["--symlink", target, link] : [])),
    ...(accessTo(cwd) === "none" ? ["--dir", cwd] : []),
    ...[
      "--proc",
      "/proc",
      "--tmpfs",
      "/dev",
      "--tmpfs",
      "/dev/shm",
      "--tmpfs",
      SCRATCH,
      "--dir",
      `${SCRATCH}/tmp`,
    ],
    ...DEVICES.flatMap((name) => ["--dev-bind", `/dev/${name}`, `/dev/${name}`]),
    ...Object.entries(DEVICE_LINKS).flatMap(([name, end]) => [
      "--symlink",
      `/proc/self/fd${end}`,
      `/dev/${name}`,
    ]),
    // With no name server set, resolvers ask loopback.
    ...realPaths("/etc/resolv.conf").flatMap((file) => ["--dev-bind", "/dev/null", file]),
    // Otherwise a write to a place that is only a stand-in would succeed, and be lost.
    ...[...emptied, "/dev", ...(mounts.has("/") ? [] : ["/"])].flatMap((path) => ["--remount-ro", path]),
    ...["--chdir", cwd],
  ];
  return {
    mounts: words,
    placeholders: guards.filter(({ isMissing }) => isMissing),
    guarded: [...guards.map(({ path }) => path), ...sealed].filter(
      (path) => accessTo(dirname(path)) === "write",
    ),
    sealed,
  };
}

/** A repository, or the program in an earlier run, could make a link of an allowed folder, to lead it elsewhere. */
function assertNoPlantedLink({ read, write, project, own }: View): void {
  const foreign = [...write, ...own.write, ...project].flatMap(realPaths);
  for (const path of [...read, ...write]) {
    const [real] = realPaths(path);
    const leadsOut = (link: string) =>
      foreign.some((folder) => isInside(folder, link) && !isInside(folder, real as string));
    const planted = real && linksTo(path).find(([link]) => leadsOut(link));
    if (!planted) continue;
    throw new YardError(
      "SANDBOX_UNAVAILABLE",
      printable(`${planted[0]} is a link, which would let the sandbox reach ${real}`),
      {
        hint: "If that is meant, allow that path in its place.",
      },
    );
  }
}

/** Its real path, or nothing if it does not exist. */
function realPaths(path: string): string[] {
  return existsSync(path) ? [realpathSync.native(path)] : [];
}
