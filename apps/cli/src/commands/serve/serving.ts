// What every command that serves shares: the transport flags, and serving by them until told to stop.

import { YardError } from "@mcpyard/core";
import type { HttpOptions } from "@mcpyard/http";
import { GRACE_MS, serveStdio, type YardServer } from "@mcpyard/server-kit";
import { type Flag, flagName, type ServerDescription } from "@mcpyard/server-kit/description";
import { type Command, Option } from "commander";
import { CLI_APP } from "../../app.js";
import type { Cli } from "../../cli.js";
import { collect, usageError, wholeNumber } from "../../command.js";

/** The options that `addServingOptions` adds, as commander parses them. */
export interface ServingFlags {
  transport: "stdio" | "http";
  listen?: string;
  tokenFile?: string;
  allowRemote?: boolean;
  /** False with `--no-auth`. */
  auth: boolean;
  allowedHost?: string[];
  allowedOrigin?: string[];
  namedTokens?: boolean;
  drainSeconds?: number;
}

/** What a command's own flags add to the HTTP options. */
export type OwnHttpOptions = Pick<HttpOptions, "oauth" | "stateless">;

interface Serving {
  closed?: Promise<void>;
  close(options: { graceMs: number }): Promise<void>;
  /** Takes the place of `close` where a balancer may stand in front. */
  leave?(): Promise<void>;
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const UNREAD_OUTPUT_MS = 2_000;
const REPLICA_DRAIN_SECONDS = 30;
const DRAIN_NOTICE_MS = 1_000;

/** Adds the server's own flags, if it describes any, then `--transport` and the HTTP flags. */
export function addServingOptions(
  command: Command,
  description?: ServerDescription,
  ownHttp: Option[] = [],
): Command {
  for (const [key, flag] of Object.entries(description?.flags ?? {})) command.addOption(optionOf(key, flag));
  const httpOptions = [
    new Option("--listen <host:port>", "the address to serve on, such as 127.0.0.1:7777"),
    new Option("--token-file <path>", "a file with the bearer token (default: $MCPYARD_TOKEN)"),
    new Option("--named-tokens", "accept the tokens that `mcpyard token add` makes"),
    new Option("--allow-remote", "allow an address that other machines can reach, and any Host"),
    new Option("--no-auth", "serve without a token even where one is required"),
    new Option("--allowed-host <name>", "accept this Host too (repeatable)").argParser(collect),
    new Option("--allowed-origin <origin>", "let this origin's pages call (repeatable)").argParser(collect),
    new Option(
      "--drain-seconds <n>",
      "how long running calls may take when it is stopped (default: 3)",
    ).argParser(wholeNumber("--drain-seconds", 0, 86_400)),
    ...ownHttp,
  ];
  command.addOption(
    new Option("--transport <type>", "how to serve").choices(["stdio", "http"]).default("stdio"),
  );
  for (const option of httpOptions) command.addOption(option.helpGroup("With --transport http:"));
  return command.hook("preAction", () => {
    const { transport, listen } = command.opts<ServingFlags>();
    const stray = httpOptions.find(
      (option) => command.getOptionValueSource(option.attributeName()) === "cli",
    );
    if (transport === "stdio" && stray) throw usageError(`${stray.long} needs --transport http`);
    if (transport === "http" && listen === undefined) {
      throw usageError("--transport http needs --listen", "For example: --listen 127.0.0.1:7777");
    }
  });
}

function optionOf(key: string, flag: Flag): Option {
  const name = flagName(key, flag);
  const option = new Option(flag.value ? `${name} <${flag.value}>` : name, flag.help);
  if (flag.repeats) option.argParser(collect);
  if (flag.range) option.argParser(wholeNumber(name, ...flag.range));
  if (flag.choices) option.choices(flag.choices);
  return flag.default === undefined ? option : option.default(flag.default);
}

/** Serves until stdin ends (on stdio) or a signal comes, and then closes the server. */
export async function serve(
  server: YardServer,
  flags: ServingFlags,
  cli: Cli,
  own: OwnHttpOptions = {},
): Promise<void> {
  let stop = () => {};
  const stopped = new Promise<void>((resolve) => {
    stop = resolve;
  });
  let wasSignalled = false;
  function onSignal(): void {
    wasSignalled = true;
    stop();
  }
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
  try {
    const serving: Serving =
      flags.transport === "http" ? await listen(server, flags, cli, own) : await serveStdio(server);
    void serving.closed?.then(stop);
    await stopped;
    // A second signal does not wait for a drain.
    stop = () => void (serving.leave && serving.close({ graceMs: 0 }));
    await (serving.leave?.() ?? serving.close({ graceMs: GRACE_MS }));
  } finally {
    await server.close();
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
  }
  // Output that the client never reads would hold the process for ever.
  if (wasSignalled)
    setTimeout(() => process.stdout.writableLength > 0 && process.exit(), UNREAD_OUTPUT_MS).unref();
}

const tokenOption = (token: string | undefined) => (token === undefined ? {} : { token });

async function listen(
  server: YardServer,
  flags: ServingFlags,
  cli: Cli,
  own: OwnHttpOptions,
): Promise<Serving> {
  const http = BUILD_WITH_HTTP ? await import("@mcpyard/http") : undefined;
  if (!http) {
    const message = "this mcpyard was built without the `http` feature, so `--transport http` cannot serve";
    throw new YardError("BUILT_WITHOUT_HTTP", message, {
      hint: "Rebuild with `npm run build` and no `--without-http` (it is on by default).",
    });
  }
  const listener = await asUsageError(() =>
    http.serveHttp(server, {
      ...own,
      listen: flags.listen ?? "",
      namedTokens: flags.namedTokens ? cli : undefined,
      ...tokenOption(http.readToken({ ...cli, tokenFile: flags.tokenFile })),
      allowRemote: flags.allowRemote,
      noAuth: !flags.auth,
      allowedHosts: flags.allowedHost,
      allowedOrigins: flags.allowedOrigin,
    }),
  );
  // V8 would let garbage grow to four times the live heap, which suits a page and not a server.
  process.getBuiltinModule("node:v8").setFlagsFromString("--heap-growing-percent=20");
  cli.logger.info(`${server.name} is listening on ${listener.url}`);
  const { drainSeconds = own.stateless ? REPLICA_DRAIN_SECONDS : undefined } = flags;
  const drain =
    drainSeconds === undefined
      ? { timeoutMs: GRACE_MS }
      : { timeoutMs: drainSeconds * 1_000, noticeMs: DRAIN_NOTICE_MS };
  return { close: listener.close, leave: () => listener.drain(drain) };
}

/** Runs a step whose options came from flags, so that one it cannot read is wrong usage. */
export async function asUsageError<T>(step: () => T): Promise<Awaited<T>> {
  try {
    return await step();
  } catch (error) {
    const isUsage = error instanceof YardError && error.code === "OPTION_INVALID";
    throw isUsage ? usageError(error.message, error.hintFor(CLI_APP)) : error;
  }
}
