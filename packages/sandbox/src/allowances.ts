import { isInside, printable, quietly, realTarget, YardError } from "@mcpyard/core";
import { coversHost, formatHostAllowance, type HostAllowance, parseHostAllowance } from "./network/hosts.js";

/** What a program may reach besides the system and its own files. Paths are absolute. */
export interface Allowances {
  readonly read?: readonly string[] | undefined;
  /** It may read these too. */
  readonly write?: readonly string[] | undefined;
  /** Such as `api.example.com`, `*.example.com`, `db.example.com:5432` or `*`. */
  readonly net?: readonly string[] | undefined;
}

/** Throws `OPTION_INVALID` for an item that is no host. */
export function hostAllowances(net: readonly string[]): HostAllowance[] {
  return net.map((text) => {
    const allowance = parseHostAllowance(text);
    if (allowance) return allowance;
    throw new YardError("OPTION_INVALID", `"${printable(text.slice(0, 300))}" is not a host`, {
      hint: "Write it as api.example.com, *.example.com or db.example.com:5432.",
    });
  });
}

/** An item of `net` in its one spelling. Throws `OPTION_INVALID`. */
export function spellHost(text: string): string {
  return hostAllowances([text]).map(formatHostAllowance).join();
}

/** Whether `net` holds all that the item asks for. */
export function allowsHost({ net = [] }: Allowances, item: string): boolean {
  return hostAllowances([item]).every((asked) => hostAllowances(net).some((one) => coversHost(one, asked)));
}

/** What every one of them allows. */
export function commonAllowances(all: readonly Allowances[]): {
  read: string[];
  write: string[];
  net: string[];
} {
  const real = (path: string) => quietly(() => realTarget(path)) ?? path;
  const holds = (folder: string, path: string) => isInside(real(folder), real(path));
  const common = <Item>(lists: Item[][], candidates: Item[], covers: (wide: Item, narrow: Item) => boolean) =>
    candidates.filter((item) => lists.every((list) => list.some((wide) => covers(wide, item))));
  const writes = all.map(({ write = [] }) => [...write]);
  const reads = all.map(({ read = [], write = [] }) => [...read, ...write]);
  const nets = all.map(({ net = [] }) => hostAllowances(net));
  const write = common(writes, writes.flat(), holds);
  // One may name the host and another the port.
  const ports = [...new Set(nets.flat().flatMap(({ port }) => port ?? []))];
  const hosts = common(nets, nets.flat(), coversHost);
  const narrowed = nets
    .flat()
    .flatMap((one) => (hosts.includes(one) ? [] : ports.map((port) => ({ ...one, port }))));
  return {
    read: [...new Set(common(reads, reads.flat(), holds))].filter((path) => !write.includes(path)),
    write: [...new Set(write)],
    net: [...new Set([...hosts, ...common(nets, narrowed, coversHost)].map(formatHostAllowance))],
  };
}
