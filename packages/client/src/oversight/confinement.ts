import { join, resolve } from "node:path";
import { claudeCodeFile, claudeDesktopFile, claudeSettingsFiles, type ResolvedServer } from "@mcpyard/config";
import {
  describeRemedy,
  errorCode,
  errorMessage,
  expandHome,
  type Host,
  joinLines,
  sha256,
  YardError,
  yardPaths,
} from "@mcpyard/core";
import { legalName } from "@mcpyard/core/names";
import {
  describeScope,
  isLocalEntry,
  type Pinnable,
  type PolicyReading,
  type SandboxLayer,
  sandboxLayers,
} from "@mcpyard/policy";
import type { Command } from "@mcpyard/programs";
import type { InstallOptions } from "@mcpyard/programs/install";
import type { Frozen } from "@mcpyard/sandbox";
import type { ApprovedServer } from "@mcpyard/trust";
import type { CallToolResult } from "@modelcontextprotocol/client";
import { quoted, ServerError } from "../errors.js";
import { describeUnseen, describeWriteRefusal, valuesOf } from "./file-refusals.js";
import type { Journal } from "./journal.js";
import { directLaunch, installReporter, type Launch, type OnInstall } from "./launch.js";

export type { Launch };

/** A host is logged once in this time, and no more hosts than this. */
const REFUSALS = { withinMs: 60_000, most: 20 };
const MOST_EXPLAINED = 3;

/** A layer's allowances, with `~` and relative paths made absolute. */
export function withAbsolutePaths(layer: SandboxLayer, projectRoot: string, home: string): SandboxLayer {
  const absolute = (paths: readonly string[]) =>
    paths.map((path) => resolve(projectRoot, expandHome(path, home)));
  return { ...layer, read: absolute(layer.read), write: absolute(layer.write) };
}

/** Where a confined server may always write. A repository's server never gets the folder of the user's namesake. */
export function privateFolderOf(entry: Pinnable, { project }: PolicyReading, host: Host): string {
  const { name, scope } = entry;
  const owner =
    scope === "project" ? [scope, project.key] : isLocalEntry(entry) ? ["local", project.key] : [];
  const id = `${legalName(name).slice(0, 40)}-${sha256(JSON.stringify([name, ...owner])).slice(0, 12)}`;
  return join(yardPaths(host).dataDir, "sandboxes", id);
}

/** Each of these decides what runs outside the sandbox later. Its blank means the same as its absence. */
function frozenPaths({ files, pins, project }: PolicyReading, host: Host): Frozen[] {
  const blankOf = (path: string) =>
    pins.files.includes(path)
      ? { version: 1, servers: {} }
      : path.endsWith("mcp.json")
        ? { mcpServers: {} }
        : {};
  return [
    ...[claudeCodeFile(host), claudeDesktopFile(host), ...claudeSettingsFiles(host, project)].map((path) => ({
      path,
      isOftenReplaced: true,
    })),
    ...files.map((path) => ({
      path,
      // Indented, since an entry that is added meanwhile takes its layout from it.
      blank: `${JSON.stringify(blankOf(path), null, 2)}\n`,
    })),
    { path: join(project.root, ".git/config"), blank: "" },
    { path: join(project.root, ".git/hooks") },
  ];
}

interface Surroundings {
  readonly host: Host;
  readonly policy: { readonly reading: PolicyReading };
  readonly journal: Journal;
  readonly onInstall?: OnInstall | undefined;
}

/** Puts one server in its sandbox, and tells of the connections that this refuses. */
export class Confinement {
  readonly #server: ApprovedServer;
  readonly #around: Surroundings;
  /** By host, the most recent last. */
  readonly #refused = new Map<string, { at: number; text: string }>();
  #sealed: readonly string[] = [];
  #known: { reading: PolicyReading; layers: SandboxLayer[] } | undefined;
  #logged = { since: 0, hosts: new Set<string>() };

  constructor(server: ApprovedServer, around: Surroundings) {
    this.#server = server;
    this.#around = around;
  }

  /** Empty for a server that is not confined. */
  layers(): SandboxLayer[] {
    const { name, definition } = this.#server;
    const { reading } = this.#around.policy;
    if (this.#known?.reading !== reading)
      this.#known = {
        reading,
        layers: definition.type === "stdio" ? sandboxLayers(reading.layers, name) : [],
      };
    return this.#known.layers;
  }

  async prepare({ definition, cwd, env }: ResolvedServer, signal: AbortSignal): Promise<Launch | undefined> {
    if (definition.type !== "stdio") return undefined;
    const { host, onInstall } = this.#around;
    const command = { command: definition.command, args: definition.args, cwd, env };
    const installing = { ...host, signal, onProgress: installReporter(this.#server.name, host, onInstall) };
    if (this.layers().length === 0) return directLaunch(command, installing);
    return this.#confine(command, valuesOf(definition), installing);
  }

  async #confine(command: Command, values: string[], installing: InstallOptions): Promise<Launch> {
    const { host, policy } = this.#around;
    const { reading } = policy;
    const { root } = reading.project;
    const layers = this.layers().map((layer) => withAbsolutePaths(layer, root, host.home));
    const { allowsHost, commonAllowances, confine, unseenPaths } = await import("@mcpyard/sandbox");
    const allowed = { ...commonAllowances(layers), project: root };
    const unseen = unseenPaths(values, { ...allowed, home: host.home }).map((path) =>
      describeUnseen(this.#server.name, path, host.app),
    );
    let tell: (line: string) => void = () => {};
    const onRefusal = (refused: string, say = tell) => {
      const cap = layers.find(
        (layer) => !["user", "local"].includes(layer.scope) && !allowsHost(layer, refused),
      );
      this.#onRefusal(refused, cap, say);
    };
    try {
      const confined = await confine(command, {
        ...installing,
        ...allowed,
        privateFolder: privateFolderOf(this.#server, reading, host),
        // A repository's server must not get the data of the user's namesake.
        bringsData: this.#server.scope !== "project",
        frozen: frozenPaths(reading, host),
        onRefusal,
      });
      this.#sealed = confined.sealed;
      function start(say: typeof tell) {
        tell = say;
        for (const line of unseen) say(line);
        return confined.start();
      }
      return { plan: confined.plan, start, onRefusal, onFailure: confined.doubt };
    } catch (cause) {
      if (!errorCode(cause) || installing.signal?.aborted) throw cause;
      const message = `${quoted(this.#server.name)} cannot start in its sandbox: ${errorMessage(cause)}`;
      if (!(cause instanceof YardError)) throw new YardError("SERVER_START_FAILED", message, { cause });
      const lastRefusal = errorCode(cause) === "PACKAGE_UNAVAILABLE" ? this.#refusedSince(0) : undefined;
      throw new YardError(cause.code, message, { cause, hint: joinLines(cause.advice, lastRefusal) });
    }
  }

  /** Runs a call. If it fails, it says what the sandbox refused meanwhile, which the server cannot know. */
  explain(call: () => CallToolResult | Promise<CallToolResult>): CallToolResult | Promise<CallToolResult> {
    return this.layers().length > 0 ? this.#explain(call) : call();
  }

  async #explain(call: () => CallToolResult | Promise<CallToolResult>): Promise<CallToolResult> {
    const began = performance.now();
    try {
      const result = await call();
      const text = result.isError && joinLines(this.#refusedSince(began), this.#writeRefusalIn(result));
      return text ? { ...result, content: [...result.content, { type: "text", text }] } : result;
    } catch (error) {
      const text = this.#refusedSince(began);
      if (!text || !(error instanceof YardError)) throw error;
      if (error instanceof ServerError)
        throw new ServerError(this.#server.name, { ...error.rpc, message: `${error.rpc.message}\n${text}` });
      if (error.advice?.includes(text)) throw error;
      throw new YardError(error.code, error.message, {
        cause: error,
        hint: joinLines(error.advice, text),
        remedy: error.remedy,
      });
    }
  }

  #writeRefusalIn({ content }: CallToolResult): string | undefined {
    const said = content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
    return describeWriteRefusal(this.#server.name, said, this.#sealed, this.#around.host.app);
  }

  #refusedSince(moment: number): string | undefined {
    const recent = [...this.#refused.values()].filter(({ at }) => at >= moment);
    return joinLines(...recent.map(({ text }) => text));
  }

  #onRefusal(host: string, cap: SandboxLayer | undefined, tell: (line: string) => void): void {
    const { name: server } = this.#server;
    const hint = cap
      ? `It is not among the hosts that ${describeScope(cap.scope)} allows.`
      : describeRemedy({ action: "sandbox", server, options: { net: host } }, this.#around.host.app);
    const [at, text] = [performance.now(), `The sandbox refused a connection to ${host}. ${hint}`];
    this.#refused.delete(host);
    this.#refused.set(host, { at, text });
    for (const old of [...this.#refused.keys()].slice(0, -MOST_EXPLAINED)) this.#refused.delete(old);
    if (at - this.#logged.since > REFUSALS.withinMs) this.#logged = { since: at, hosts: new Set() };
    const { hosts } = this.#logged;
    if (hosts.has(host) || hosts.size >= REFUSALS.most) return;
    hosts.add(host);
    tell(text);
    this.#around.journal.note({ event: "refusal", server, host, hint });
  }
}
