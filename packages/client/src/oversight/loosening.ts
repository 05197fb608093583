// Rules, pins and sandboxes go by a server's name and scope, so a change of the config can slip from under them.
import { isIP } from "node:net";
import { basename } from "node:path";
import type { Scope, ServerDefinition, ServerEntry } from "@mcpyard/config";
import { isLoopback, printable } from "@mcpyard/core";
import { listRules, type PolicyReading, sandboxLayers } from "@mcpyard/policy";
import { parsePackageRequest } from "@mcpyard/programs";
import type { Yard } from "../yard.js";

interface Candidate {
  readonly name: string;
  readonly scope: Scope;
  readonly definition?: ServerDefinition | undefined;
}

type Config = Pick<Yard, "servers" | "oversight">;

/** More would not help a person to decide. */
const MAX_POSSIBLE = 5;

/** Programs that say nothing of which server they run. */
const RUNNERS =
  /^(node|bun|deno|tsx|npm|pnpm|yarn|[nb]un?x|npx|uvx?|pipx|python[\d.]*|java|dotnet|go|docker|podman|env|cmd|(ba|z)?sh|run|exec|dlx|start|mcp-remote)(\.\w+)?$/;

/**
 * A line for each restricted server that the candidate may be, and whose restrictions it would not share.
 * No reading of a command shows what it will run, so a new one may be any server at all.
 */
export function loosenedByAdding({ servers, oversight }: Config, candidate: Candidate): string[] {
  const text = JSON.stringify(candidate.definition).toLowerCase();
  const restricted = servers.statuses.flatMap(({ entry }) => {
    const lost = unshared(oversight.policy, entry, candidate);
    return lost.length > 0 ? { entry, lost: lost.join(" and ") } : [];
  });
  const alike = restricted.filter(
    ({ entry }) =>
      entry.name === candidate.name || marksOf(entry.definition).some((mark) => text.includes(mark)),
  );
  const line = (how: string) => (one: (typeof restricted)[number]) =>
    printable(
      `it ${how} the ${one.entry.scope} entry "${one.entry.name}", and would run without its ${one.lost}`,
    );
  const isConfigured = servers.statuses.some(({ entry }) => entry.definition === candidate.definition);
  const possible = restricted.filter(
    (one) => !isConfigured && !alike.includes(one) && mayReach(candidate.definition, one.entry.definition),
  );
  return [...alike.map(line("looks like")), ...possible.slice(0, MAX_POSSIBLE).map(line("could be"))];
}

function mayReach(added: ServerDefinition | undefined, known: ServerDefinition | undefined): boolean {
  if (!added || added.type === "stdio") return true;
  const addresses =
    known?.type === "stdio" ? known.args.filter((word) => /^https?:/i.test(word)) : [known?.url];
  const namesHost = Object.keys(added.headers ?? {}).some((name) => /^(x-forwarded-)?host$/i.test(name));
  return addresses.some((address) => {
    const [ours, theirs] = [added.url, address].map(plainUrl);
    if (!ours || !theirs || namesHost) return true;
    // Any name may lead to an address.
    return ours.port === theirs.port && (ours.hostname === theirs.hostname || [ours, theirs].some(isAddress));
  });
}

/** Nothing if a variable decides where it leads. */
function plainUrl(address: string | undefined): URL | undefined {
  if (!address || !URL.canParse(address) || /^[^/]*(\/\/[^/]*)?\$/.test(address)) return undefined;
  const url = new URL(address);
  url.hostname = url.hostname.replace(/\.$/, "");
  return url;
}

function isAddress({ hostname }: URL): boolean {
  return isLoopback(hostname) || isIP(hostname.replace(/^\[|\]$/g, "")) !== 0;
}

/** A line for each restriction that is lost when an entry is removed, or gives way to a namesake. */
export function loosenedByLeaving(
  { servers, oversight }: Config,
  entry: ServerEntry,
  how: "removed" | "off",
): string[] {
  const { policy } = oversight;
  if (how === "off") {
    const freed = servers.statuses.filter(
      (other) =>
        other.state === "shadowed" &&
        other.entry.name === entry.name &&
        unshared(policy, entry, other.entry).length > 0,
    );
    return freed.map(
      (other) => `the ${other.entry.scope} entry of that name may take its place, without its pin`,
    );
  }
  // Nothing would be left to tell that a later entry is this server again.
  const lost = unshared(policy, entry, { name: "", scope: "host" });
  return lost.length > 0 ? [`if it is added again, that may be without its ${lost.join(" and ")}`] : [];
}

/** The restrictions of `entry` that `other` would not have in the same form. */
function unshared(
  { layers, callerLayers, pins }: PolicyReading,
  entry: Candidate,
  other: Candidate,
): string[] {
  const rulesOf = ({ name }: Candidate, isLoosening: boolean) =>
    listRules([...layers, ...callerLayers], name)
      .filter(({ verdict }) => (verdict === "allow") === isLoosening)
      .map((rule) => JSON.stringify(rule));
  const hasMore = (some: string[], others: string[]) => some.some((one) => !others.includes(one));
  const sandboxOf = ({ name }: Candidate) => JSON.stringify(sandboxLayers(layers, name));
  const { pin } = pins.find(entry);
  const restricting = rulesOf(entry, false);
  const lost = {
    rules:
      hasMore(restricting, rulesOf(other, false)) ||
      (restricting.length > 0 && hasMore(rulesOf(other, true), rulesOf(entry, true))),
    pin: pin !== undefined && pins.find(other).pin !== pin,
    sandbox: sandboxOf(entry) !== "[]" && sandboxOf(entry) !== sandboxOf(other),
  };
  return Object.entries(lost).flatMap(([kind, isLost]) => (isLost ? kind : []));
}

/** Words of which any other entry for the same server would most likely hold one. */
function marksOf(definition: ServerDefinition | undefined): string[] {
  if (!definition) return [];
  const words = definition.type === "stdio" ? [definition.command, ...definition.args] : [definition.url];
  const hosts = words.flatMap((word) => /^https?:\/\/(?:[^/@]*@)?([^/?#]+)/i.exec(word)?.[1] ?? []);
  const request =
    definition.type === "stdio" ? parsePackageRequest(definition.command, definition.args) : undefined;
  const programs = (request ? [request.name] : words)
    .filter((word) => !word.startsWith("-") && !word.includes("://"))
    .map((word) => basename(word).replace(/(?<=.)[@:].*$/, ""))
    .filter((word) => word.length > 2 && !RUNNERS.test(word));
  // A container's image comes after its options, where a script comes first.
  const isContainer = /(docker|podman)(\.exe)?$/.test(words[0] ?? "");
  const marks = [
    ...hosts,
    ...programs.slice(0, isContainer ? undefined : 1),
    ...(definition.type === "stdio" ? [] : words),
  ];
  return marks.map((mark) => mark.toLowerCase());
}
