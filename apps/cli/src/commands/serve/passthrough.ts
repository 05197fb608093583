import { resolve } from "node:path";
import { proxyAwareFetch } from "@mcpyard/client";
import { expandHome, readTextFile, YardError } from "@mcpyard/core";
import { createPassthroughServer, type PassthroughTool, parseTools } from "@mcpyard/server-passthrough";
import { passthroughDescription } from "@mcpyard/server-passthrough/description";
import type { Command } from "commander";
import type { Cli } from "../../cli.js";
import { addExamples, usageError } from "../../command.js";
import { addServingOptions, asUsageError, type ServingFlags, serve } from "./serving.js";

interface Flags extends ServingFlags {
  tool?: string[];
  toolsFile?: string[];
  timeoutSeconds?: string;
}

export function define(command: Command, cli: Cli): void {
  addServingOptions(command, passthroughDescription).action(async (flags: Flags) => {
    const { tool = [], toolsFile = [] } = flags;
    if (tool.length + toolsFile.length === 0) throw usageError("Define a tool with --tool or --tools-file");
    const tools = [
      ...tool.flatMap((json) => parseTools(json, "--tool")),
      ...toolsFile.flatMap((file) => readTools(resolve(cli.cwd, expandHome(file, cli.home)))),
    ];
    const timeoutSeconds = flags.timeoutSeconds === undefined ? undefined : Number(flags.timeoutSeconds);
    await serve(
      await asUsageError(() =>
        createPassthroughServer({ ...cli, tools, timeoutSeconds, fetch: proxyAwareFetch(cli) }),
      ),
      flags,
      cli,
    );
  });
  addExamples(
    command,
    `passthrough --tool '{"name":"decide","inputSchema":{"type":"object"},"url":"http://127.0.0.1:8080/decide"}'`,
    "passthrough --tools-file tools.json --transport http --listen 127.0.0.1:7780 --token-file ~/.mcpyard-token",
  );
}

function readTools(file: string): PassthroughTool[] {
  const text = readTextFile(file);
  if (text === undefined) throw new YardError("FILE_UNREADABLE", `${file}: no such file`);
  return parseTools(text, file);
}
