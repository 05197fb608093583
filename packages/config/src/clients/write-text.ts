import { basename, sep } from "node:path";
import type { Env } from "@mcpyard/core";
import { parseTemplate, type Reference, type Template } from "@mcpyard/core";
import type { ServerDefinition } from "../entry/schema.js";
import { leftToProgram } from "../variables/references.js";
import { Untranslatable, type Writing } from "./format.js";
import { type Syntax, splitText } from "./syntax.js";

/** The facts that stand in for what a client has no placeholder for. */
export interface Surroundings {
  readonly home: string;
  readonly projectRoot: string;
  /** Only which variables are set matters: no value is ever written. */
  readonly env?: Env;
}

interface Place {
  readonly title: string;
  readonly syntax: Syntax;
  readonly path: string;
  readonly definition: ServerDefinition;
  readonly surroundings: Surroundings;
  readonly writing: Writing;
}

/** Literal text, or a placeholder as the client writes it. */
type Piece = string | { written: string };

/** One of our values in a client's syntax. Throws `Untranslatable`. */
export function writeText(text: string, place: Place): string {
  const pieces = writeTemplate(parseTemplate(text), place);
  const written = pieces.map((piece) => (typeof piece === "string" ? piece : piece.written)).join("");
  // No client has an escape. Text that it would expand could send a file or a variable that nobody approved.
  const literalOf = (parts: readonly unknown[]) =>
    parts.map((part) => (typeof part === "string" ? part : "\0")).join("");
  if (literalOf(splitText(written, place.syntax)) === literalOf(pieces)) return written;
  throw new Untranslatable(place.path, `${place.title} would take part of this text for a variable`);
}

function writeTemplate(template: Template, place: Place): Piece[] {
  return template.flatMap((part) => (typeof part === "string" ? part : writeReference(part, place)));
}

function writeReference(reference: Reference, place: Place): Piece[] {
  const { kind, name, fallback } = reference;
  const { title, syntax, path, definition, surroundings, writing } = place;
  const left = leftToProgram(definition, path.split("."), reference);
  // A client that reads this syntax leaves an unset variable as it is.
  if (left) return [splitText(left, syntax).length > 1 ? { written: left } : left];
  if (kind === "builtin") return [writeBuiltin(name, place)];
  if (kind === "env" && name === "CLAUDE_PROJECT_DIR") return [writeBuiltin("workspaceFolder", place)];
  if (kind === "secret") throw new Untranslatable(path, `${title} cannot read a stored secret`);

  const variable = kind === "env" && /^[A-Za-z_]\w*$/.test(name) ? syntax.env?.(name) : undefined;
  if (!fallback) {
    if (variable) return [{ written: variable }];
    if (kind === "env" && name === "HOME") return [surroundings.home];
    throw new Untranslatable(path, `${title} cannot fill in ${reference.written} here`);
  }
  if (
    variable &&
    syntax.defaults &&
    fallback.every((part) => typeof part === "string" && !/[${}]/.test(part))
  )
    return [{ written: `\${${name}:-${fallback.join("")}}` }];
  if (variable && (fallback.length === 0 || writing.isSet(name))) {
    writing.lose(path, `${title} cannot hold this default, so ${name} must be set`);
    return [{ written: variable }];
  }
  writing.lose(path, `${title} cannot choose between ${name} and its default, so the default is written`);
  return writeTemplate(fallback, place);
}

function writeBuiltin(name: string, { title, syntax, path, surroundings, writing }: Place): Piece {
  const { home, projectRoot } = surroundings;
  if (syntax.builtins?.includes(name)) return { written: `\${${name}}` };
  if (name === "userHome") return home;
  if (!name.startsWith("workspaceFolder")) return sep;
  writing.lose(path, `${title} has no \${${name}}, so this project's is written`);
  return name === "workspaceFolder" ? projectRoot : basename(projectRoot);
}
