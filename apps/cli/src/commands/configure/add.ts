import { type Command, Option } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples, collect, usageError, wholeNumber } from "../../command.js";
import { type Role, restoreDashes } from "../../lost-dashes.js";
import { type AddFlags, addAddingOptions, saveEntry } from "./adding.js";

interface Flags extends AddFlags {
  transport?: "stdio" | "http" | "sse" | "streamable-http";
  env?: string[];
  header?: string[];
  clientId?: string;
  callbackPort?: number;
}

const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const URL_START = /^[a-z]+:\/\//i;

/** Slips that would be saved as a command which can never start. */
const NOT_A_COMMAND: [pattern: RegExp, message: string, hint: string][] = [
  [URL_START, "A URL is not a command", "Leave out -t, or use -t http."],
  [
    /^(localhost|[\w-]+(\.[\w-]+)+):\d+($|\/)|^([\w-]+\.)+[a-z]{2,}\/(.*\/)?(mcp|sse)\/?$/i,
    "That looks like a URL without its scheme",
    "Start it with https:// or http://. If it is a program, start it with ./",
  ],
  [/^[\u2010-\u2015]/, "A typographic dash stands where -- belongs", "Retype it as two hyphens."],
  [
    /^-/,
    "The command is missing",
    "Give a name, then -- and the command, as in: mcpyard add NAME -- npx -y PACKAGE",
  ],
  [ASSIGNMENT, "A variable is not a command", "Set it with -e KEY=VALUE, before the --."],
];

export function define(command: Command, cli: Cli): void {
  command
    .usage("[options] <name> <url>\n       mcpyard add [options] <name> -- <command> [args...]")
    .argument("<name>", "what to call the server")
    .argument("<target...>", "its URL, or after -- its command and arguments")
    .addOption(
      new Option("-t, --transport <type>", "inferred when left out").choices([
        "stdio",
        "http",
        "sse",
        "streamable-http",
      ]),
    )
    .option("-e, --env <KEY=VALUE>", "set a variable for a stdio server (repeatable)", collect)
    .option("-H, --header <'Name: value'>", "send a header to a remote server (repeatable)", collect)
    .option("--client-id <id>", "a pre-registered OAuth client")
    .option(
      "--callback-port <port>",
      "a fixed port for the OAuth redirect",
      wholeNumber("--callback-port", 1, 65535),
    )
    .showHelpAfterError("A server's own options go after --, as in: mcpyard add NAME -- npx -y PACKAGE")
    .action((name: string, target: string[], flags: Flags) => {
      // Claude Code's -e takes several values, and READMEs rely on that.
      const words = [name, ...target];
      const env = [...(flags.env ?? [])];
      for (const place of flags.env ? [0, 1] : []) {
        while (ASSIGNMENT.test(words[place] ?? "")) env.push(...words.splice(place, 1));
      }
      const [serverName, first, ...rest] = words;
      if (serverName === undefined || first === undefined)
        throw usageError("Give the server's name, then its command or URL");
      if (URL_START.test(serverName)) throw usageError("The server's name goes before its URL");
      if (flags.header?.some((header) => /:\s*(Bearer|Basic|Token)\s*$/i.test(header))) {
        throw usageError(
          "The header has no token after its scheme",
          "Is a shell variable unset? In single quotes, '${NAME}' is kept and filled in at each connection.",
        );
      }
      const isRemote = flags.transport ? flags.transport !== "stdio" : URL_START.test(first);
      return saveEntry(
        serverName,
        isRemote ? remoteEntry(first, rest, flags) : stdioEntry(first, rest, env, flags),
        flags,
        cli,
      );
    });
  addAddingOptions(command);
  restoreDashes(command, (words, roles) => commandStart(words, roles, cli));
  addExamples(
    command,
    "add fs -- npx -y @modelcontextprotocol/server-filesystem /tmp",
    "add notion https://mcp.notion.com/mcp",
    "add -s project github https://api.githubcopilot.com/mcp/ -H 'Authorization: Bearer ${GITHUB_TOKEN}'",
    "add -s user db -e LOG_LEVEL=debug -- ./db-server --read-only",
  );
}

/** Where the server's command begins in a line without `--`, if the options after it are its own. */
function commandStart(words: string[], roles: Role[], { logger }: Cli): number | undefined {
  const [, start] = words.flatMap((word, at) =>
    roles[at] === "operand" && !ASSIGNMENT.test(word) ? at : [],
  );
  if (start === undefined || URL_START.test(words[start] as string)) return undefined;
  const ours = words.find((_, at) => at > start && roles[at] === "option")?.match(/^--[\w-]+|^-./)?.[0];
  if (roles.includes("unknown", start)) {
    if (ours === "-s" || ours === "--scope")
      logger.warn(
        `${ours} stands after the command, so it is passed to the server. Ours goes before the name.`,
      );
    return start;
  }
  if (!ours || ours === "-h" || ours === "--help" || process.platform !== "win32") return undefined;
  throw usageError(
    `${ours} could be for mcpyard or for the server`,
    "Put mcpyard's options before the name, and write '--' in quotes before the command: PowerShell removes a bare one.",
  );
}

function stdioEntry(command: string, args: string[], env: string[], flags: Flags) {
  if (flags.header || flags.clientId || flags.callbackPort || flags.clientSecret) {
    throw usageError(
      "Headers and OAuth options are for a remote server",
      "Give a URL that starts with https://.",
    );
  }
  for (const [pattern, message, hint] of NOT_A_COMMAND)
    if (pattern.test(command)) throw usageError(message, hint);
  return { type: "stdio", command, args, env: toRecord(env, /^([^=\s]+)=(.*)$/s, "-e takes KEY=VALUE") };
}

function remoteEntry(
  url: string,
  rest: string[],
  { transport, env, header = [], clientId, callbackPort }: Flags,
) {
  if (env)
    throw usageError("-e is for a stdio server", "Send a value to a remote one with -H 'Name: value'.");
  // Claude Code's -H takes several values too.
  if (rest.length > 0 && header.length === 0)
    throw usageError("A remote server takes one URL and no arguments");
  return {
    type: transport,
    url,
    headers: toRecord(
      [...header, ...rest],
      /^\s*([\w!#$%&'*+.^`|~-]+)\s*:\s*(.*)$/,
      "-H takes 'Name: value'",
    ),
    oauth: clientId || callbackPort ? { clientId, callbackPort } : undefined,
  };
}

/** The faulty text is not repeated in the error, since it may be a bare secret. */
function toRecord(pairs: string[], pattern: RegExp, usage: string): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, key, value = ""] = pattern.exec(pair) ?? [];
      if (key === undefined) throw usageError(usage);
      return [key, value];
    }),
  );
}
