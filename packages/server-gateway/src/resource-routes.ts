import type { Connection } from "@mcpyard/client";
import { printable, quietly, YardError } from "@mcpyard/core";
import { type ContentBlock, UriTemplate } from "@modelcontextprotocol/server";
import { pageOfTool } from "./apps.js";
import { connectionsOf, type Upstream } from "./upstream.js";

const QUALIFIED = /^(mcpyard:\/\/gateway|ui:\/\/gateway)\//;
const MAX_LINKS = 10_000;
const MAX_LINK_LENGTH = 2_048;

export interface Route {
  connection: Connection;
  /** As that server knows it. */
  uri: string;
}

/** A client shows a page only if its address begins with `ui://`. */
const prefixOf = (server: string, uri: string) =>
  `${uri.startsWith("ui://") ? "ui://gateway" : "mcpyard://gateway"}/${encodeURIComponent(server.toWellFormed())}/`;
const schemeOf = (uri: string) => uri.slice(0, uri.indexOf(":") + 1);

/**
 * Finds the server behind a URI. URIs stay as they are, since results link to them. One that several
 * servers list is shown with each server's name in front.
 */
export class ResourceRoutes {
  readonly #upstream: Upstream;
  /** The servers whose results have linked to each URI. */
  readonly #linked = new Map<string, Set<string>>();
  #holders: Map<string, Connection[]> | undefined;

  constructor(upstream: Upstream) {
    this.#upstream = upstream;
    upstream.yard.on("catalogue", () => {
      this.#holders = undefined;
    });
  }

  /** A server's URI or URI template, as the gateway lists it. */
  shown(server: string, uri: string): string {
    const isContested = this.#holdersOf(uri).length > 1 || QUALIFIED.test(uri);
    return isContested && !this.#upstream.bridged ? prefixOf(server, uri) + uri : uri;
  }

  noteLinks(server: string, content: readonly ContentBlock[]): void {
    for (const block of content) {
      const uri =
        block.type === "resource_link" ? block.uri : block.type === "resource" && block.resource.uri;
      if (!uri || uri.length > MAX_LINK_LENGTH) continue;
      this.#linked.set(uri, (this.#linked.get(uri) ?? new Set<string>()).add(server));
      if (this.#linked.size > MAX_LINKS) this.#linked.delete(this.#linked.keys().next().value as string);
    }
  }

  /** Throws `RESOURCE_UNKNOWN` or `RESOURCE_AMBIGUOUS`. */
  async resolve(uri: string): Promise<Route> {
    const { yard, serves, waitMs, bridged } = this.#upstream;
    if (bridged) return { connection: bridged(), uri };
    const listing = { only: serves, waitMs };
    if (this.candidates(uri).length === 0)
      await Promise.all([yard.listResources(listing), yard.listResourceTemplates(listing)]);
    const [route, ...others] = this.candidates(uri);
    const shown = printable(uri.slice(0, 200));
    if (!route) throw new YardError("RESOURCE_UNKNOWN", `No server has the resource ${shown}`);
    if (others.length === 0) return route;
    const choices = [route, ...others]
      .slice(0, 10)
      .map(({ connection }) => prefixOf(connection.name, uri) + shown);
    throw new YardError("RESOURCE_AMBIGUOUS", `Several servers may have the resource ${shown}`, {
      hint: `Ask for one of: ${choices.join(", ")}`,
    });
  }

  /** The servers with the best claim to the URI, as far as their catalogues are known. */
  candidates(uri: string): Route[] {
    const { bridged } = this.#upstream;
    const all = connectionsOf(this.#upstream);
    if (QUALIFIED.test(uri) && !bridged) {
      const named = all.filter(({ name }) => uri.startsWith(prefixOf(name, uri)));
      return named.map((connection) => ({
        connection,
        uri: uri.slice(prefixOf(connection.name, uri).length),
      }));
    }
    const hasLinked = ({ name }: Connection) => this.#linked.get(uri)?.has(name);
    const claims = [
      () => (bridged ? all : this.#holdersOf(uri)),

      () =>
        all.filter(({ catalogue }) => catalogue.resourceTemplates?.some((one) => fits(one.uriTemplate, uri))),
      () => all.filter(hasLinked),
      () => all.filter((connection) => urisOf(connection).some((known) => schemeOf(known) === schemeOf(uri))),
    ];
    const best = claims.reduce<Connection[]>((found, claim) => (found.length > 0 ? found : claim()), []);
    return (best.some(hasLinked) ? best.filter(hasLinked) : best).map((connection) => ({ connection, uri }));
  }

  #holdersOf(uri: string): Connection[] {
    if (!this.#holders) {
      this.#holders = new Map();
      for (const connection of connectionsOf(this.#upstream)) {
        for (const known of new Set(urisOf(connection)))
          this.#holders.set(known, [...(this.#holders.get(known) ?? []), connection]);
      }
    }
    return this.#holders.get(uri) ?? [];
  }
}

function urisOf({ catalogue: { resources = [], resourceTemplates = [], tools = [] } }: Connection): string[] {
  // A tool's page need not be listed.
  const pages = tools.flatMap((tool) => pageOfTool(tool) ?? []);
  return [
    ...pages,
    ...resources.map(({ uri }) => uri),
    ...resourceTemplates.map(({ uriTemplate }) => uriTemplate),
  ];
}

function fits(template: string, uri: string): boolean {
  if (!uri.startsWith(template.split("{", 1)[0] ?? "")) return false;
  return Boolean(quietly(() => new UriTemplate(template).match(uri)));
}
