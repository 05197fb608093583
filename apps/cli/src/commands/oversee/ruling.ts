import { openYard } from "@mcpyard/client";
import { didYouMean, explainError, printable } from "@mcpyard/core";
import {
  describeRule,
  isPattern,
  type Rule,
  type RuledTool,
  rivalRules,
  ServerRules,
  setRules,
  VERDICTS,
  type Verdict,
} from "@mcpyard/policy";
import { findServer } from "@mcpyard/trust";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples } from "../../command.js";
import { note, print } from "../../terminal/output.js";
import { warnOfGaps } from "./reach.js";

const DONE: Record<Verdict, string> = { deny: "Denied", ask: "Will ask before", allow: "Allowed" };

/** Defines `deny`, `ask` or `allow`. */
export function defineRule(command: Command, cli: Cli, verdict: Verdict): void {
  command
    .argument("<server>", "a name, or a pattern such as '*'")
    .argument("[tools...]", "names, patterns, @writes or @destructive; without any, all of its tools")
    .option("--everywhere", "in every project, not just this one")
    .option("--remove", "take the rule away instead")
    .action(async (server: string, words: string[], flags: { everywhere?: boolean; remove?: boolean }) => {
      const yard = await openYard({ ...cli, only: [server] });
      try {
        if (!isPattern(server) && server !== "yard")
          requireKnown(() => findServer(yard.servers, server), flags);
        const connection = yard.findConnection(server);
        const listed = connection && yard.oversight.of(connection)?.listed.tools;
        const ownName = (word: string) =>
          listed?.some(({ name }) => name === word)
            ? word
            : (yard.findTool(word)?.tool ?? withoutPrefix(word, server, listed));
        const tools = words.length > 0 ? words.map(ownName) : ["*"];
        await setRules(server, tools, flags.remove ? undefined : verdict, { ...cli, ...flags });

        const what = words.length > 0 ? tools.join(", ") : "every tool";
        const where = flags.everywhere ? "in every project" : "in this project (--everywhere covers all)";
        print(
          printable(
            `${flags.remove ? "No rule is left for" : DONE[verdict]} ${what} of "${server}" ${where}`,
          ),
        );
        if (flags.remove) return;
        if (listed) warnOfStrangers(tools, listed, cli);
        yard.oversight.refresh({ atOnce: true });
        const rules = new ServerRules(yard.oversight.policy.layers, server);
        reportRivals(rivalRules(rules, tools, verdict, listed), verdict);
        if (verdict !== "allow" && !isPattern(server))
          warnOfGaps(server, { isForProject: !flags.everywhere }, cli);
        if (yard.oversight.error) process.exitCode = 1;
      } finally {
        await yard.close();
      }
    });

  /** A slip in the name would leave the server open. Another project may have one that this one lacks. */
  function requireKnown(
    find: () => unknown,
    { everywhere, remove }: { everywhere?: boolean; remove?: boolean },
  ) {
    try {
      if (!remove) find();
    } catch (error) {
      if (!everywhere) throw error;
      cli.logger.warn(explainError(error, cli.app));
    }
  }

  addExamples(
    command,
    `${verdict} github merge_pull_request 'delete_*'`,
    `${verdict} db @writes`,
    `${verdict} '*' @destructive --everywhere`,
    `${verdict} db @writes --remove`,
  );
}

/** As agents and the gateway spell a tool. Many a tool's own name begins as opencode's do, so that needs a listing. */
function withoutPrefix(word: string, server: string, listed: readonly RuledTool[] = []): string {
  const prefix = ["mcp__yard__", "yard_", "mcp__", ""]
    .map((outer) => `${outer}${server}__`)
    .find((each) => word.startsWith(each));
  if (prefix) return word.slice(prefix.length);
  return listed.find(({ name }) => word === `${server}_${name}`)?.name ?? word;
}

function warnOfStrangers(tools: string[], listed: readonly RuledTool[], { logger }: Cli): void {
  const names = listed.map(({ name }) => name);
  for (const tool of tools) {
    if (isPattern(tool) || tool.startsWith("@") || names.includes(tool)) continue;
    logger.warn(`It last listed no tool named "${printable(tool)}". ${didYouMean(tool, names) ?? ""}`.trim());
  }
}

function reportRivals(rivals: readonly Rule[], verdict: Verdict): void {
  for (const rule of rivals) {
    const isStricter = VERDICTS.indexOf(rule.verdict) > VERDICTS.indexOf(verdict);
    note(`${isStricter ? "A stricter rule" : "An exception"} still holds: ${describeRule(rule)}`);
  }
}
