// Which settings there are, and what each takes. Both are read from the user config's JSON Schema.
import { userConfigJsonSchema } from "@mcpyard/config/json-schema";
import { closestName, ownValue, printable, YardError } from "@mcpyard/core";

/** The parts of a key. The one after `profiles` is a profile's id. */
export type Steps = readonly string[];

/** As much of a JSON Schema as says what a setting takes. */
export interface Shape {
  readonly type?: string;
  readonly description?: string;
  readonly enum?: readonly string[];
  readonly examples?: readonly string[];
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly additionalProperties?: Shape | boolean;
  readonly items?: Shape;
  readonly anyOf?: readonly Shape[];
}

/** A key that can be set. */
export interface SettingKey {
  readonly key: string;
  readonly description: string | undefined;
  /** Its values, where they are few. */
  readonly choices: readonly string[];
  readonly takesPaths: boolean;
}

/** Stands in a key for a part that the user names. */
const ANY_NAME = "NAME";
const MAX_KEY_LENGTH = 1024;
const STEP = /"([^"]+)"(?:\.(?=.)|$)|([^."]+)(?:\.(?=.)|$)/gy;

/** An entry has its own operations, which also clean up after it. */
const SERVER_KEYS = ["mcpServers", "projects"];

let root: Shape | undefined;

function rootShape(): Shape {
  if (root) return root;
  const { properties = {} } = userConfigJsonSchema() as Shape;
  const sections = Object.entries(properties).filter(
    ([key]) => key !== "$schema" && !SERVER_KEYS.includes(key),
  );
  const { id: _, ...profile } = properties.profiles?.items?.properties ?? {};
  const profiles = { type: "object", additionalProperties: { type: "object", properties: profile } };
  root = { type: "object", properties: { ...Object.fromEntries(sections), profiles } };
  return root;
}

function namedShape({ additionalProperties }: Shape): Shape | undefined {
  return typeof additionalProperties === "object" ? additionalProperties : undefined;
}

function childShape(shape: Shape | undefined, step: string): Shape | undefined {
  return shape && (ownValue(shape.properties ?? {}, step) ?? namedShape(shape));
}

/** What the key takes, if it is a setting. */
export function shapeAt(steps: Steps): Shape | undefined {
  return steps.reduce<Shape | undefined>(childShape, rootShape());
}

/** The shapes that a value may have. */
export function variantsOf(shape: Shape): readonly Shape[] {
  return shape.anyOf ?? [shape];
}

/** Whether the setting names files or folders. */
export function takesPaths(steps: Steps): boolean {
  const [parent, last = ""] = steps.slice(-2);
  if (steps[0] === "profiles" && steps.length === 3) return last === "cwd";
  const lists = ["skills.dirs", "skills.promptDirs", "harness.allowFolders", "sandbox.read", "sandbox.write"];
  return lists.includes(`${parent}.${last}`);
}

/** A key as it is typed: a part that holds a dot stands in double quotes. */
export function keyText(steps: Steps): string {
  return steps.map((step) => (step.includes(".") ? `"${step}"` : step)).join(".");
}

/** The parts of a key, and what it takes. Throws `CONFIG_KEY_UNKNOWN`, unless `isWritten` finds a stray key in a section. */
export function findSetting(
  key: string,
  isWritten?: (steps: Steps) => boolean,
): { steps: Steps; shape: Shape } {
  const found = key.length > MAX_KEY_LENGTH ? [] : [...key.matchAll(STEP)];
  const steps = found.map(([, quoted, plain]) => quoted ?? plain ?? "");
  const isWhole = key !== "" && found.map(([all]) => all).join("") === key && !steps.includes("__proto__");
  const shape = isWhole ? shapeAt(steps) : undefined;
  if (shape) return { steps, shape };
  if (isWhole && shapeAt(steps.slice(0, 1)) && isWritten?.(steps)) return { steps, shape: {} };
  throw new YardError("CONFIG_KEY_UNKNOWN", `"${printable(key.slice(0, 200))}" is not a setting`, {
    hint: isWhole ? nearMiss(steps) : "A key is names joined by dots, such as log.arguments.",
  });
}

function nearMiss(steps: Steps): string {
  if (SERVER_KEYS.includes(steps[0] ?? "")) return "Servers are changed by adding and removing them.";
  const depth = steps.findIndex((_, index) => !shapeAt(steps.slice(0, index + 1)));
  const parent = steps.slice(0, depth);
  const siblings = Object.keys(shapeAt(parent)?.properties ?? {});
  const typed = steps.slice(depth).join(".").toLowerCase();
  const below = keysBelow(parent, () => []).map(keyText);
  // People leave out the sections, as in "defer" or "skills.dirs".
  const longer = below.find((key) => `.${key.toLowerCase()}`.endsWith(`.${typed}`));
  const meant = closestName(steps[depth] ?? "", siblings);
  const mended = meant === undefined ? undefined : steps.with(depth, meant);
  const key = longer ?? (mended && keyText(shapeAt(mended) ? mended : mended.slice(0, depth + 1)));
  if (key) return `Did you mean "${printable(key)}"?`;
  const owner = printable(keyText(parent));
  if (siblings.length === 0) return `"${owner}" has no parts. A name that holds a dot goes in double quotes.`;
  return `${owner ? `"${owner}" has` : "Keys begin with"}: ${siblings.join(", ")}`;
}

/** The keys at and below `steps` that hold a value and not a group. `names` gives the parts that the user chooses. */
function keysBelow(steps: Steps, names: (steps: Steps) => readonly string[]): Steps[] {
  const shape = shapeAt(steps) as Shape;
  if (shape.type !== "object") return [steps];
  const children = shape.properties ? Object.keys(shape.properties) : names(steps);
  return children.flatMap((child) => keysBelow([...steps, child], names));
}

/** Every key. Those of profiles are given for each of `profiles`, and any other part that the user names is `NAME`. */
export function settingKeys(profiles: readonly string[] = [ANY_NAME]): SettingKey[] {
  const names = (steps: Steps) => (keyText(steps) === "profiles" ? profiles : [ANY_NAME]);
  return keysBelow([], names).map((steps) => {
    const shape = shapeAt(steps) as Shape;
    return {
      key: keyText(steps),
      description: shape.description ?? shapeAt(steps.slice(0, -1))?.description,
      choices: variantsOf(shape).flatMap((one) =>
        one.type === "boolean" ? ["true", "false"] : (one.enum ?? one.examples ?? []),
      ),
      takesPaths: takesPaths(steps),
    };
  });
}
