import { literalSecrets, MASK, maskDefinition, possibleSecrets } from "@mcpyard/core/secrets";
import type { ServerDefinition } from "../entry/schema.js";
import { mapTexts } from "./draft.js";
import { variableName } from "./syntax.js";

/** A place that held a literal secret. */
export interface HiddenSecret {
  readonly path: string;
  /** What now stands there. Empty if the secret was only a variable's default, or was masked. */
  readonly variables: readonly string[];
}

/**
 * A definition that can be shown or shared and still works: each literal secret becomes a reference
 * to a variable, or with `mask` the masker's stars. Ordinary values, such as `LOG_LEVEL=debug`, stay.
 * Text that `isPrinted` also hides the values that only may be secret.
 */
export function hideSecrets(
  server: string,
  definition: ServerDefinition,
  { mask = false, keepEnvNames = false, isPrinted = false } = {},
): { definition: ServerDefinition; hidden: HiddenSecret[] } {
  const places = new Set((isPrinted ? possibleSecrets : literalSecrets)(definition));
  const masked = new Map<string, string>();
  mapTexts(maskDefinition(definition), "", (text, path) => masked.set(path, text) && text);

  const hidden: HiddenSecret[] = [];
  const safe = mapTexts(definition, "", (text, path) => {
    const shown = masked.get(path) ?? MASK;
    if (shown === text || !places.has(path)) return text;
    const variables: string[] = [];
    hidden.push({ path, variables });
    const [key = "", ...inner] = path.split(".");
    // Two servers' API_KEY must not become one variable.
    const words = inner.length === 0 ? [key] : key === "args" ? ["secret", ...inner] : inner;
    const isDistinct = `_${variableName(...words)}_`.includes(`_${variableName(server)}_`);
    const name =
      key === "env" && keepEnvNames ? inner.join(".") : variableName(isDistinct ? "" : server, ...words);
    return shown.replaceAll(`:-${MASK}}`, "}").replaceAll(MASK, () => {
      if (mask) return MASK;
      variables.push(variables.length === 0 ? name : `${name}_${variables.length + 1}`);
      return `\${${variables.at(-1)}}`;
    });
  });
  return { definition: safe as ServerDefinition, hidden };
}
