import { type JsonDocument, type JsonPath, type Problem, valueAt } from "@mcpyard/config";
import { type Callers, callersSchema } from "@mcpyard/config/settings";
import { matchesPattern } from "@mcpyard/core/names";
import { faultAt, policyFaults, schemaFaults } from "./check.js";
import type { PolicyLayer } from "./layer.js";

const MAX_CALLERS = 10_000;
const WITH_KIND = /^(token|oauth|host):(.*)$/s;

/** As much of a caller as `callers` looks at. */
export interface RuledCaller {
  readonly name?: string | undefined;
  readonly kind?: string | undefined;
}

/** The layers that restrict a caller. Only `*` covers one with no name. */
export function layersOfCaller(callerLayers: readonly PolicyLayer[], caller: RuledCaller): PolicyLayer[] {
  const { name = "", kind = name ? "host" : undefined } = caller;
  const fits = (key: string) => {
    const [, wanted = kind, pattern = key] = WITH_KIND.exec(key) ?? [];
    return wanted === kind && matchesPattern(pattern, name);
  };
  return callerLayers.filter(({ callers }) => callers && fits(callers.key) && !callers.except.some(fits));
}

/** The `callers` block at `path`, as a layer for each of its keys. */
export function readCallers(
  document: JsonDocument,
  path: JsonPath,
): { layers: PolicyLayer[]; problems: Problem[] } {
  const value = valueAt(document.value, path);
  if (value === undefined) return { layers: [], problems: [] };
  const faults = schemaFaults(document, path, callersSchema(), value);
  if (faults.length > 0) return { layers: [], problems: faults.slice(0, 100) };
  const blocks = Object.entries(value as Callers);
  if (blocks.length > MAX_CALLERS)
    return { layers: [], problems: [faultAt(document, path, `has more than ${MAX_CALLERS} keys`)] };
  const problems = blocks.flatMap(([key, block]) => {
    const fault = keyFault(key);
    if (fault) return faultAt(document, [...path, key], fault);
    return policyFaults(document, [...path, key, "policy"], block.policy ?? {});
  });
  if (problems.length > 0) return { layers: [], problems: problems.slice(0, 100) };
  const layers = blocks.map(([key, { policy = {}, except = [] }]): PolicyLayer => {
    return { scope: "caller", source: document.source, policy, callers: { key, except } };
  });
  return { layers, problems };
}

/** A key that silently matched nobody would restrict nobody. A subject may hold `|`, as Auth0's do. */
function keyFault(key: string): string | undefined {
  const pattern = WITH_KIND.exec(key)?.[2] ?? key;
  // The schema passes over a key of this name.
  if (key === "__proto__") return 'cannot be a key; write "?_proto__"';
  if (pattern === "" || pattern.trim() !== pattern) return "must be a name, with no space around it";
  return /^[!^]|[{[,]/.test(pattern) ? 'must be one name, or a pattern with "*" and "?"' : undefined;
}
