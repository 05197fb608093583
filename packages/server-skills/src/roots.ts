import { resolve } from "node:path";
import { expandHome, type Host, printable, YardError } from "@mcpyard/core";
import * as z from "zod/v4";

/** A folder of skills or prompts: a path, or one with settings. */
export type RootInput =
  | string
  | {
      dir: string;
      /** Globs of the slugs to serve. Default: all. */
      include?: readonly string[];
      /** Globs of the paths to leave out. They win over `include`. */
      ignore?: readonly string[];
      /** Default: true. */
      watch?: boolean;
    };

export interface Root {
  dir: string;
  include: readonly string[];
  ignore: readonly string[];
  watch: boolean;
}

function rootSchema() {
  const globs = z.array(z.string().min(1)).optional();
  return z.strictObject({
    dir: z.string().min(1),
    include: globs,
    ignore: globs,
    watch: z.boolean().optional(),
  });
}

/** Reads a `--skill-dir` or `--prompt-dir` value: a path, or a root as JSON. */
export function parseRoot(text: string): RootInput {
  const invalid = (problem: string) =>
    new YardError("OPTION_INVALID", `Not a valid folder: '${printable(text)}'\n${problem}`, {
      hint: 'Give a path, or JSON such as {"dir":"~/skills","include":[],"ignore":[],"watch":true}',
    });
  if (!text.trim()) throw invalid("It is blank");
  if (!text.trimStart().startsWith("{")) return text;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw invalid((error as SyntaxError).message);
  }
  const parsed = rootSchema().safeParse(value);
  if (!parsed.success) throw invalid(z.prettifyError(parsed.error));
  return parsed.data;
}

export function resolveRoot(input: RootInput, host: Host): Root {
  const { dir, include = [], ignore = [], watch = true } = typeof input === "string" ? { dir: input } : input;
  return { dir: resolve(host.cwd, expandHome(dir, host.home)), include, ignore, watch };
}
