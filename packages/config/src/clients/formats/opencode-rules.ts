import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isRecord, quietly, readTextFile } from "@mcpyard/core";
import { legalName } from "@mcpyard/core/names";
import { valueAt } from "../../sources/server-map.js";
import { type Denials, denialsOf, NO_DENIALS, patternsAfter, type ToolRule } from "../denials.js";

const pairsOf = (value: unknown) => Object.entries(isRecord(value) ? value : {});

/** What opencode's configs, the winner last, deny of one server's tools. */
export function opencodeDenials(server: string, layers: readonly unknown[], folder: string): Denials {
  const name = legalName(server);
  const rulesOf = (configs: readonly unknown[]) =>
    allRules(configs).flatMap(({ tool, isDenied }) =>
      patternsAfter(`${name}_`, tool).flatMap((rest) => (rest === "" ? [] : { tool: rest, isDenied })),
    );
  const denials = denialsOf(rulesOf(layers));
  if (!denials.includeTools && denials.excludeTools.length === 0) return denials;

  // People deny a server everywhere in order to allow it for one agent.
  const agents = layers.flatMap((root) =>
    ["agent", "agents", "mode"].flatMap((key) => pairsOf(valueAt(root, [key]))),
  );
  const isLifted =
    agents.some(([, agent]) => rulesOf([agent]).some(({ isDenied }) => !isDenied)) ||
    agentTexts(folder).some((text) => text.includes(`${name}_`) || text.includes(`${name}*`));
  return isLifted ? { ...denials, certain: NO_DENIALS } : denials;
}

/** `permission` beats `tools`, and opencode 2 has a list, `permissions`. */
function allRules(configs: readonly unknown[]): ToolRule[] {
  const merged = (key: string) => {
    const values = configs.map((config) => valueAt(config, [key]));
    return [
      ...new Map(values.flatMap((value) => pairsOf(typeof value === "string" ? { "*": value } : value))),
    ];
  };
  const listed = configs.flatMap((config) => valueAt(config, ["permissions"]) ?? []).filter(isRecord);
  return [
    ...merged("tools").map(([tool, isOn]) => ({ tool, isDenied: isOn === false })),
    ...merged("permission").flatMap(([tool, value]) => {
      const verdict = isRecord(value) ? value["*"] : value;
      return verdict === undefined ? [] : { tool, isDenied: verdict === "deny" };
    }),
    ...listed
      .filter(({ resource = "*" }) => resource === "*")
      .map(({ action, effect }) => ({ tool: `${action}`, isDenied: effect === "deny" })),
  ];
}

function agentTexts(folder: string): string[] {
  return ["agent", "agents"].flatMap((name) =>
    (quietly(() => readdirSync(join(folder, name), { recursive: true, encoding: "utf8" })) ?? [])
      .filter((file) => file.endsWith(".md"))
      .map((file) => readTextFile(join(folder, name, file)) ?? ""),
  );
}
