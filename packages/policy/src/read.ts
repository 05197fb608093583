import {
  findProject,
  formatProblem,
  type JsonDocument,
  type JsonPath,
  type Problem,
  type Project,
  parseDocument,
  problemFrom,
  projectFile,
  projectKeys,
  valueAt,
} from "@mcpyard/config";
import type { Policy } from "@mcpyard/config/settings";
import {
  type Host,
  type HostOptions,
  isRecord,
  readTextFile,
  resolveHost,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import { readCallers } from "./callers.js";
import { faultAt, policyFaults, schemaFaults } from "./check.js";
import type { PolicyLayer, PolicyScope } from "./layer.js";
import { managedPolicyPath, type ServerLists, serverListsSchema } from "./managed.js";
import { Pins } from "./pins.js";
import { HAS_POLICY_KEY, readUserText, strayFaults } from "./user-config.js";

/** Holds more layers as JSON, one or a list. It is how a profile's policy reaches every process under an agent. */
export const POLICY_VARIABLE = "MCPYARD_POLICY";

/** Whose policy to read, and the rules that the host adds. */
export interface PolicyOptions extends HostOptions {
  /** More layers, such as a profile's. Like any layer, they can only make a verdict stricter. */
  policy?: Policy | readonly Policy[] | undefined;
  /** Default: `policy.json` in the system's folder for the app, such as `/etc/NAME`. */
  managedPolicyFile?: string | undefined;
}

/** What one file or variable holds. */
export interface PolicySource {
  readonly source: string;
  /** `undefined` for a file that is not there. */
  readonly text: string | undefined;
  readonly layers: readonly PolicyLayer[];
  readonly servers?: ServerLists | undefined;
  readonly problems: readonly Problem[];
  /** Set for a file that does not parse. It is among `problems` only if the file may hold a policy. */
  readonly syntaxFault?: Problem;
  /** Set by `keepLastGood` where the layers are those of an earlier, sound text. */
  readonly isKept?: boolean;
}

/** Every layer that applies in a project at one moment. */
export interface PolicyReading {
  readonly project: Project;
  readonly layers: readonly PolicyLayer[];
  /** Those of `callers`, which apply on top of `layers` to the callers that they name. */
  readonly callerLayers: readonly PolicyLayer[];
  readonly servers: ServerLists;
  readonly pins: Pins;
  /** While there is one, no call may run. */
  readonly problems: readonly Problem[];
  /** The files that were looked for. */
  readonly files: readonly string[];
  readonly sources: readonly PolicySource[];
}

const POLICY_KEY = /^(polic(y|ies|ys)|polciy|poilcy|plicy|polcy)$/i;
const MENTIONS_POLICY = /(polic(y|ies|ys)|polciy|poilcy|plicy|polcy|call?ers?)\b/i;
const CALLERS_KEY = /^call?ers?$/i;

type Place = readonly [scope: PolicyScope, owner: JsonPath];

/** Reads every layer. It never throws: what cannot be read comes as `problems`. */
export function readPolicy(options: PolicyOptions = {}): PolicyReading {
  const host = resolveHost(options);
  const project = findProject(host.cwd, host.home);
  const files = [
    options.managedPolicyFile ?? managedPolicyPath(host.app),
    yardPaths(host).configFile,
    projectFile(project),
  ] as const;
  const sources = [
    readSource(files[0], true, readManaged),
    readSource(
      files[1],
      false,
      (document) => readUserConfig(document, localOwners(document, project, host)),
      () => readUserText(host),
    ),
    unlessUnopened(readSource(files[2], false, readRepository)),
    readVariable(host),
    readGiven("options", options.policy ?? []),
  ];
  const pins = new Pins(project, host);
  return joinSources({ project, pins, files: [...files, ...pins.files] }, sources);
}

export function joinSources(
  { project, pins, files }: Pick<PolicyReading, "project" | "pins" | "files">,
  sources: readonly PolicySource[],
): PolicyReading {
  const all = sources.flatMap((source) => source.layers);
  const layers = all.filter(({ callers }) => !callers);
  const callerLayers = all.filter(({ callers }) => callers);
  const problems = sources.flatMap((source) => source.problems);
  return {
    project,
    pins,
    files,
    sources,
    layers,
    callerLayers,
    problems,
    servers: sources[0]?.servers ?? {},
  };
}

/** The error that stops calls while the policy cannot be read, if it cannot. */
export function policyError({ problems: [problem] }: Pick<PolicyReading, "problems">): YardError | undefined {
  if (!problem) return undefined;
  return new YardError("POLICY_INVALID", `The policy cannot be read: ${formatProblem(problem)}`, {
    hint: "No call runs until that is corrected.",
  });
}

/** The objects of a user config that belong to this project. */
export function localOwners(document: JsonDocument, project: Project, host: Host): JsonPath[] {
  return projectKeys(document, [project.key], host).map((key) => ["projects", key]);
}

const asLocal = (owner: JsonPath): Place => ["local", owner];

type Content = Pick<PolicySource, "layers" | "problems" | "servers">;

const NOTHING: Content = { layers: [], problems: [] };

function readSource(
  source: string,
  isAllPolicy: boolean,
  read: (document: JsonDocument) => Content,
  readText = (): ReturnType<typeof readUserText> => ({ text: readTextFile(source) }),
): PolicySource {
  let text: string | undefined;
  try {
    const { unknown, ...given } = readText();
    text = given.text;
    if (unknown) return { source, text, layers: [], problems: [unknown], syntaxFault: unknown };
    if (text === undefined) return { source, text, ...NOTHING };
    // Most files have no policy, and are not parsed a second time.
    if (!isAllPolicy && !MENTIONS_POLICY.test(text) && !text.includes("\\u"))
      return { source, text, ...NOTHING };
    return { source, text, ...read(parseDocument(text, source)) };
  } catch (error) {
    const problem = problemFrom(error, source);
    if (text === undefined) return { source, text, layers: [], problems: [problem] };
    const mayHoldOne = isAllPolicy || HAS_POLICY_KEY.test(text);
    return { source, text, layers: [], problems: mayHoldOne ? [problem] : [], syntaxFault: problem };
  }
}

function readUserConfig(document: JsonDocument, locals: readonly JsonPath[]): Content {
  const owners = [[], ...locals];
  const parts = [
    readPlaces(document, [["user", []], ...locals.map(asLocal)]),
    ...owners.map((owner) => readCallers(document, [...owner, "callers"])),
  ];
  const misspelt = owners.flatMap((owner) =>
    Object.keys(valueAt(document.value, owner) ?? {})
      .filter((key) => key !== "callers" && CALLERS_KEY.test(key))
      .map((key) => faultAt(document, [...owner, key], 'is not a setting. Did you mean "callers"?')),
  );
  const problems = [...parts.flatMap((part) => part.problems), ...misspelt];
  return {
    layers: parts.flatMap((part) => part.layers),
    problems: problems.length > 0 ? problems : strayFaults(document, locals),
  };
}

function readPlaces(document: JsonDocument, places: readonly Place[]): Content {
  const layers: PolicyLayer[] = [];
  const problems: Problem[] = [];
  for (const [scope, path] of places) {
    const owner = valueAt(document.value, path);
    if (!isRecord(owner)) continue;
    for (const key of Object.keys(owner)) {
      if (key !== "policy" && POLICY_KEY.test(key))
        problems.push(faultAt(document, [...path, key], 'is not a setting. Did you mean "policy"?'));
    }
    if (owner.policy === undefined) continue;
    const faults = policyFaults(document, [...path, "policy"], owner.policy);
    if (faults.length === 0) layers.push({ scope, source: document.source, policy: owner.policy as Policy });
    problems.push(...faults.slice(0, 100));
  }
  return { layers, problems };
}

/** A repository's file that is no text at all gives no servers, and must not be able to stop the user's own. */
function unlessUnopened(source: PolicySource): PolicySource {
  return source.text === undefined && source.problems.length > 0
    ? { ...source, text: "", problems: [] }
    : source;
}

/** In a file that is a bare map of servers, `policy` may be the name of one. */
function readRepository(document: JsonDocument): Content {
  const isServer = ["command", "url"].some(
    (key) => typeof valueAt(document.value, ["policy", key]) === "string",
  );
  return isServer ? NOTHING : readPlaces(document, [["project", []]]);
}

function readManaged(document: JsonDocument): Content {
  const { value = {}, source } = document;
  if (!isRecord(value))
    return { layers: [], problems: [{ severity: "error", source, line: 1, message: "must hold an object" }] };
  const { layers, problems } = readPlaces(document, [["managed", []]]);
  const unknown = Object.keys(value)
    .filter((key) => !["policy", "servers", "$schema"].includes(key))
    .map((key) => faultAt(document, [key], 'is not a setting. The file takes "policy" and "servers"'));
  const faults = schemaFaults(document, ["servers"], serverListsSchema(), value.servers ?? {});
  const servers = faults.length === 0 ? (value.servers as ServerLists | undefined) : undefined;
  return { layers, servers, problems: [...problems, ...unknown, ...faults] };
}

function readVariable({ env }: Host): PolicySource {
  const source = POLICY_VARIABLE;
  try {
    return readGiven(source, parseDocument(env[source] ?? "", source).value ?? []);
  } catch (error) {
    return { source, text: undefined, layers: [], problems: [problemFrom(error, source)] };
  }
}

function readGiven(source: string, given: unknown): PolicySource {
  const value = [given].flat().map((policy) => ({ policy }));
  const document = { source, value: { ...value }, repeatedKeys: [], lineOf: () => undefined };
  const places = value.map((_, index): Place => ["session", [`${index}`]]);
  return { source, text: undefined, ...readPlaces(document, places) };
}

/** The variables that give a child process these layers, on top of any that this process was given. */
export function policyEnv(layers: readonly Policy[], options: HostOptions = {}): Record<string, string> {
  const inherited = readVariable(resolveHost(options));
  const error = policyError(inherited);
  if (error) throw error;
  const all = [...inherited.layers.map(({ policy }) => policy), ...layers];
  return all.length > 0 ? { [POLICY_VARIABLE]: JSON.stringify(all) } : {};
}
