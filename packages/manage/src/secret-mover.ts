import { mapTemplates, type ServerDefinition } from "@mcpyard/config";
import {
  escapeTemplate,
  type Host,
  LITERAL_DOLLAR,
  parseTemplate,
  type Template,
  yardPaths,
} from "@mcpyard/core";
import { literalSecrets, MASK, maskDefinition } from "@mcpyard/core/secrets";
import { couldBeCommitted } from "./repository.js";
import { listSecrets, readSecret, storeSecret } from "./secrets.js";

const ESCAPE_MARK = "\uf8f0";

/** A definition that refers to stored secrets in place of its literal ones. */
export interface Secured {
  readonly definition: ServerDefinition;
  /** The values by name. */
  readonly secrets: ReadonlyMap<string, string>;
}

/** Moves entries' secrets to the store under names of their own. Nothing is written until `save`. */
export class SecretMover {
  readonly #values = new Map<string, string | undefined>();
  #stored?: Map<string, { command?: string | undefined }>;

  constructor(readonly host: Host) {}

  async secure(server: string, source: ServerDefinition): Promise<Secured> {
    const places = new Set(literalSecrets(source));
    const masked = new Map<string, string>();
    // The masker would undo the escapes.
    const shielded = mapTemplates(source, (text) => text.split("$${").join(ESCAPE_MARK));
    mapTemplates(
      maskDefinition(shielded),
      (text, path) => masked.set(path.join("."), text.split(ESCAPE_MARK).join("$${")) && text,
    );
    const cuts = new Map<string, string[]>();
    mapTemplates(source, (text, path) => {
      const place = path.join(".");
      if (places.has(place))
        cuts.set(
          place,
          cutAtDollar(text) ??
            cutAtMask(text, masked.get(place) ?? MASK) ??
            cutAtLiterals(parseTemplate(text)),
        );
      return text;
    });

    const secrets = new Map<string, string>();
    for (const [place, pieces] of cuts) {
      for (let index = 1; index < pieces.length; index += 2) {
        const value = pieces[index] as string;
        const name = await this.#nameFor(`${server}.${place.replace(/^(env|headers)\./, "")}`, value);
        secrets.set(name, value);
        pieces[index] = `\${secret:${name}}`;
      }
    }
    return {
      definition: mapTemplates(source, (text, path) => cuts.get(path.join("."))?.join("") ?? text),
      secrets,
    };
  }

  /** Stores those that are not there yet. Resolves to the names that hold something else, which stays. */
  async save(secrets: ReadonlyMap<string, string>): Promise<string[]> {
    const stored = new Map((await listSecrets(this.host)).map((secret) => [secret.name, secret]));
    const clashes = [];
    for (const [name, value] of secrets) {
      const listed = stored.get(name);
      const old = listed && !listed.command ? await readSecret(name, this.host) : undefined;
      if (old === undefined && !listed?.command) await storeSecret(name, { value }, this.host);
      else if (old !== value) clashes.push(name);
    }
    return clashes;
  }

  /** A definition with its stored secrets spelled out again, to compare it with another. */
  async reveal(definition: ServerDefinition): Promise<ServerDefinition> {
    const reference = /(?<!\$)\$\{secret:([\w.-]+)\}/g;
    for (const [, name] of JSON.stringify(definition).matchAll(reference))
      await this.#valueOf(name as string);
    return mapTemplates(definition, (text) =>
      text.replace(reference, (written, name) => {
        const value = this.#values.get(name);
        return value === undefined ? written : escapeTemplate(value);
      }),
    );
  }

  /** The dot keeps it from being a variable's name, which any entry's `${NAME}` would fall back to. */
  async #nameFor(words: string, value: string): Promise<string> {
    const plain = words.replace(/[^\w.-]+/g, "-").replace(/^(?![A-Za-z_])/, "_");
    for (let count = 1; ; count++) {
      const name = `${plain.length > 120 ? `${plain.slice(0, 60)}.${plain.slice(-59)}` : plain}${count > 1 ? `-${count}` : ""}`;
      const isFree = (await this.#valueOf(name)) === undefined && !(await this.#listed()).has(name);
      if (isFree) this.#values.set(name, value);
      if (this.#values.get(name) === value) return name;
    }
  }

  async #listed() {
    this.#stored ??= new Map((await listSecrets(this.host)).map((secret) => [secret.name, secret]));
    return this.#stored;
  }

  /** A secret that comes from a command has no value here: a plan must run nothing. */
  async #valueOf(name: string): Promise<string | undefined> {
    const listed = (await this.#listed()).get(name);
    if (!this.#values.has(name) && listed && !listed.command)
      this.#values.set(name, await readSecret(name, this.host));
    return this.#values.get(name);
  }
}

/** Where the user config could be committed, a secret goes to the store and not into it. */
export function secretMoverFor(host: Host): SecretMover | undefined {
  return couldBeCommitted(yardPaths(host).configFile, host) ? new SecretMover(host) : undefined;
}

// A cut is template text and secrets in turn, as in ["Bearer ", "abc", ""].

/** A password that looks like a bare variable is one secret, with its `$`. */
function cutAtDollar(text: string): string[] | undefined {
  const [scheme = "", ...rest] = text.split(LITERAL_DOLLAR);
  return /^(\w+ )?$/.test(scheme) && /^\w+$/.test(rest.join("$")) ? [scheme, `$${rest[0]}`, ""] : undefined;
}

/** The secrets are where the masker has its stars. */
function cutAtMask(text: string, masked: string): string[] | undefined {
  const [head = "", ...shown] = masked.split(MASK);
  const pieces = [head];
  let at = head.length;
  for (const [index, next] of shown.entries()) {
    const end = index === shown.length - 1 ? text.length - next.length : text.indexOf(next, at + 1);
    pieces.push(text.slice(at, end), next);
    at = end + next.length;
  }
  const isClean = (piece: string, index: number) =>
    index % 2 ? piece !== "" && !piece.includes("${") : !piece.endsWith("$");
  return shown.length > 0 && pieces.join("") === text && pieces.every(isClean) ? pieces : undefined;
}

/** All literal text counts as secret. */
function cutAtLiterals(template: Template): string[] {
  const pieces = [""];
  const append = ([first = "", ...rest]: string[]) => pieces.push(`${pieces.pop()}${first}`, ...rest);
  for (const part of template) {
    if (typeof part === "string") append(["", part, ""]);
    else if (!part.fallback) append([part.written]);
    else
      for (const cut of [
        [part.written.slice(0, part.written.indexOf(":-") + 2)],
        cutAtLiterals(part.fallback),
        ["}"],
      ])
        append(cut);
  }
  return pieces;
}
