// A REPL whose /mcp opens the panel on the same terminal, and gets it back afterwards.
// node examples/repl.mjs
import { createInterface } from "node:readline";
import { openYard } from "@mcpyard/client";
import { openPanel } from "@mcpyard/panel";

const yard = await openYard({ watch: true });
const repl = createInterface({ input: process.stdin, output: process.stdout, prompt: "› " });

repl.prompt();
for await (const line of repl) {
  if (line === "/exit") break;
  if (line === "/mcp") await openPanel({ yard });
  else if (line === "/tools") for (const tool of await yard.listTools()) console.log(tool.name);
  else console.log("Try /mcp, /tools or /exit");
  if (process.stdin.readable) repl.prompt();
}
repl.close();
await yard.close();
