import {
  entryDigest,
  parseDocument,
  parseEntry,
  type ValidEntry,
  valueAt,
  WRITABLE_SCOPES,
} from "@mcpyard/config";
import { quietly, resolveHost, updateFile, YardError } from "@mcpyard/core";
import { type Drift, driftFrom, pinOf, setPin } from "@mcpyard/policy";
import {
  localCommand,
  localCopy,
  parsePackageRequest,
  resolveVersion,
  runnerFolder,
  withItsSources,
} from "@mcpyard/programs";
import { approveServer, findServer } from "@mcpyard/trust";
import { quoted } from "../errors.js";
import { EVERY_CAPABILITY, type RelayedClient } from "../relayed-client.js";
import { openYard } from "../yard.js";
import type { YardOptions } from "../yard-options.js";
import type { Overseer } from "./overseer.js";

/** Servers offer some tools only to a client that can do more, and a pin must know those too. */
const ABLE_CLIENT: RelayedClient = {
  capabilities: {
    ...EVERY_CAPABILITY,
    sampling: { tools: {} },
    tasks: {
      list: {},
      cancel: {},
      requests: { sampling: { createMessage: {} }, elicitation: { create: {} } },
    },
  },
  canAnswer: () => false,
  answer: async () => ({}),
};

/** Which version of a server's package to pin. */
export interface PinOptions extends YardOptions {
  /** Moves an `npx` or `uvx` package to its newest version. */
  latest?: boolean | undefined;
  /** Runs the entry as it stands, and looks up no version. */
  asWritten?: boolean | undefined;
}

/** What pinning a server now would record. Show `drift` and `version` to a person before `apply`, if it `wasPinned`. */
export interface PinPlan {
  readonly wasPinned: boolean;
  /** Against the old pin. With none, every tool is new. */
  readonly drift: Drift;
  readonly toolCount: number;
  /** The argument of the entry that changes, to fix a package's version. */
  readonly version: { readonly from: string; readonly to: string } | undefined;
  /** Why a package that has no exact version does not get one. */
  readonly floating: string | undefined;
  /** The file that holds the pin. */
  readonly file: string;
  /** Records what was listed for this plan, whatever the server says by now. */
  apply(): Promise<void>;
}

/** Starts an approved server, at the version that it would be fixed at, and compares what it lists with its pin. */
export async function planPin(name: string, options: PinOptions = {}): Promise<PinPlan> {
  // A version that is only being tried must not live on in the background.
  const policy = [options.policy ?? [], { "*": { share: false } }].flat();
  const yard = await openYard({
    ...options,
    policy,
    only: [name],
    watch: false,
    clientOf: () => ABLE_CLIENT,
  });
  try {
    const connection = yard.connection(name);
    const overseer = yard.oversight.of(connection) as Overseer;
    const entry = findServer(yard.servers, name, connection.server.scope).entry as ValidEntry;
    const { change, floating } = options.asWritten ? {} : await planVersion(entry, overseer, options);
    if (change) overseer.tryArgument(change.index, change.to);
    await connection.connect();
    const { listed } = overseer;
    const { pins } = yard.oversight.policy;
    const { pin } = pins.find(entry);
    return {
      wasPinned: pin !== undefined,
      drift: driftFrom(pin ?? { tools: {} }, listed),
      toolCount: listed.tools?.length ?? 0,
      version: change,
      floating,
      file: pins.fileOf(entry),
      async apply() {
        const digest = change && (await rewriteArgument(entry, change));
        await setPin(entry, pinOf(listed), options);
        // It was approved, and the one change since is the one that was asked for.
        if (digest && entry.scope === "project") await approveServer(name, digest, options);
      },
    };
  } finally {
    await yard.close();
  }
}

interface ArgumentChange {
  readonly index: number;
  readonly from: string;
  readonly to: string;
}

async function planVersion(
  { name, scope, source, definition }: ValidEntry,
  overseer: Overseer,
  options: PinOptions,
): Promise<{ change?: ArgumentChange; floating?: string }> {
  const { latest } = options;
  const resolved = await overseer.resolve();
  const { command = "", args = [] } = resolved.asked.type === "stdio" ? resolved.asked : {};
  const request = parsePackageRequest(command, args);
  const refuse = (reason: string) => {
    if (latest)
      throw new YardError("OPTION_INVALID", `${quoted(name)} cannot be moved to another version: ${reason}`);
    return request ? { floating: reason } : {};
  };
  if (!request || definition.type !== "stdio")
    return refuse("it does not run a registry's package with npx or uvx");
  if (request.version && !latest) return {};
  const { index } = request;
  const from = args[index] as string;
  if (!WRITABLE_SCOPES.some((own) => own === scope))
    return refuse(`its entry is in ${source}, which is only read from here`);
  if (definition.args[index] !== from) return refuse("a variable names its package");
  // As it will really run, which for a user's entry is out of a repository's reach.
  const running =
    resolved.definition.type === "stdio" && parsePackageRequest(command, resolved.definition.args);
  const cwd = runnerFolder(running || request, resolved.cwd);
  const local = localCopy(request, cwd);
  if (local && !latest) return { change: { index, from, to: request.argumentFor(local.version) } };
  // A program that the project has installed, and not the registry's package of that name.
  if (!local && localCommand(request, cwd))
    return refuse("it runs a program from the project's node_modules");
  const { env, home } = resolveHost(options);
  const sourced = withItsSources(request, { cwd, env: resolved.env });
  const to = request.argumentFor(await resolveVersion(sourced, { env, cwd: home, latest }));
  return to === from ? {} : { change: { index, from, to } };
}

/** Changes that one word of the file, however the entry is spelled, and resolves to the entry's new digest. */
async function rewriteArgument(entry: ValidEntry, { index, from, to }: ArgumentChange): Promise<string> {
  const { source, path, name } = entry;
  const entryIn = (text: string) =>
    quietly(() => parseEntry(valueAt(parseDocument(text, source).value, path)));
  let digest = "";
  await updateFile(source, (text = "") => {
    const current = entryIn(text);
    if (!current || entryDigest(current) !== entry.digest())
      throw new YardError("DIGEST_MISMATCH", `${quoted(name)} was edited meanwhile, so it was not pinned`);
    for (let at = text.indexOf(from); at >= 0; at = text.indexOf(from, at + 1)) {
      const edited = text.slice(0, at) + to + text.slice(at + from.length);
      const result = entryIn(edited);
      if (result?.definition.type !== "stdio" || result.definition.args[index] !== to) continue;
      digest = entryDigest(result);
      return edited;
    }
    throw new YardError("CONFIG_SHAPE", `${source}: ${quoted(from)} is written with escapes`, {
      hint: `Change it to ${quoted(to)}.`,
    });
  });
  return digest;
}
