import { entryJson, type InheritEnv, storedSecretsOf } from "@mcpyard/config";
import { isRecord, printable, resolveHost } from "@mcpyard/core";
import { covers } from "./approvals.js";
import { findProjectEntry } from "./decisions.js";
import { describeEntry } from "./describe.js";
import { type GateOptions, loadServers } from "./load-servers.js";
import { originOf } from "./origin.js";
import { decisionStore } from "./stores.js";

/** What to show a person before they approve a project entry. All text is escaped for a terminal. */
export interface Review {
  /** Pass it to `approveServer`, so that the yes covers exactly what was shown. */
  readonly digest: string;
  readonly isApproved: boolean;
  /** Where the entry is, what it will run and send, and what it would shadow. */
  readonly lines: readonly string[];
  /** `- ` and `+ ` lines against the definition that was last approved. Empty if there is none. */
  readonly diff: readonly string[];
}

/** Which entry to review, and what a policy passes to it. */
export interface ReviewOptions extends GateOptions {
  /** The variables that a policy passes to a server of this name, so that the review shows them. */
  inheritEnv?: InheritEnv | undefined;
}

/** What to show a person before they approve a project's entry. */
export function reviewServer(name: string, options: ReviewOptions = {}): Review {
  const list = options.list ?? loadServers(options);
  const entry = findProjectEntry(list, name);
  const host = resolveHost(options);
  const decision = decisionStore(host)
    .read()
    .decisions.find((row) => row.project === list.project.key && row.name === name);
  const namesakes = list.statuses
    .map((status) => status.entry)
    .filter((other) => other.name === name && !other.problem);
  const shadowed = namesakes.slice(namesakes.indexOf(entry) + 1);
  const secrets = storedSecretsOf(entry, host, { evenIfSet: true }).map((secret) => secret.name);
  const origin = originOf(list.project);
  const hasMoved = decision?.origin !== undefined && decision.origin !== origin;
  return {
    digest: entry.digest(),
    isApproved: covers(decision, entry, () => origin),
    lines: [
      printable(`Server    ${name}`),
      printable(`From      ${entry.source}:${entry.line()}`),
      ...describeEntry(entry, list.project.root, options.inheritEnv),
      ...(secrets.length > 0 ? [printable(`Secrets   gets your stored ${secrets.join(", ")}`)] : []),
      ...(hasMoved
        ? [
            printable(
              `Origin    ${origin || "none"}, but was ${decision.origin || "none"} when you approved it`,
            ),
          ]
        : []),
      ...shadowed.map((other) =>
        printable(`Shadows   your ${other.scope} entry of the same name (${other.source})`),
      ),
    ],
    diff: decision?.entry === undefined ? [] : diffEntries(decision.entry, entryJson(entry)),
  };
}

function diffEntries(before: unknown, after: unknown): string[] {
  const [old, current] = [new Map(fieldsOf(before, "")), new Map(fieldsOf(after, ""))];
  return [...new Set([...old.keys(), ...current.keys()])]
    .filter((field) => old.get(field) !== current.get(field))
    .flatMap((field) => [
      ...(old.has(field) ? [`- ${field}: ${old.get(field)}`] : []),
      ...(current.has(field) ? [`+ ${field}: ${current.get(field)}`] : []),
    ])
    .map(printable);
}

function fieldsOf(value: unknown, path: string): [field: string, json: string][] {
  if (!isRecord(value)) return [[path, JSON.stringify(value)]];
  return Object.entries(value).flatMap(([key, item]) => {
    const step = /^[\w-]+$/.test(key) ? key : JSON.stringify(key);
    return fieldsOf(item, path ? `${path}.${step}` : step);
  });
}
