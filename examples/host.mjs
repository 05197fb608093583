// A product that manages MCP servers under its own name. It reads and writes only ~/.config/acme and
// Acme's other folders, and the project's .mcp.json once that is approved in Acme.
// node examples/host.mjs add NAME COMMAND [ARG…] | approve NAME | tools [NAME] | call TOOL [JSON]
import { createInterface } from "node:readline/promises";
import { openYard } from "@mcpyard/client";
import { modelTools, toModelResult } from "@mcpyard/client/models";
import { explainError, printableLines } from "@mcpyard/core";
import { saveServer } from "@mcpyard/manage";
import { approveServer, reviewServer } from "@mcpyard/trust";

const app = { name: "acme", version: "4.2.0", command: "acme" };
const [action, name = "", ...rest] = process.argv.slice(2);

/** @param {string} text What a server or a repository wrote may hold escape codes. */
const print = (text) => console.log(printableLines(text));

const yard = await openYard({ app, scopes: ["user", "project"] });
try {
  if (action === "add") {
    const [command, ...args] = rest;
    await saveServer(name, { command, args }, { app, scope: "user" });
  } else if (action === "approve") {
    const review = reviewServer(name, { app });
    print(review.lines.join("\n"));
    const terminal = createInterface(process.stdin, process.stdout);
    const answer = await terminal.question("Run it? [y/N] ").finally(() => terminal.close());
    if (answer === "y") await approveServer(name, review.digest, { app });
  } else if (action === "call") {
    const result = await yard.callTool(name, JSON.parse(rest[0] ?? "{}"));
    print(toModelResult(result, { accepts: [] }).text ?? "");
  } else for (const tool of await modelTools(yard, { server: name || undefined })) print(tool.name);
} catch (error) {
  // A remedy comes out as Acme's own command, such as "acme approve db".
  console.error(printableLines(explainError(error, app)));
  process.exitCode = 1;
} finally {
  await yard.close();
}
