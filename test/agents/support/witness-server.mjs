// A stdio server. On start it writes the file named by its argument; its one tool adds what it can see there.
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const file = process.argv[2];
writeFileSync(file, "{}");

/** The command line of every process in this lab. */
function commandLines() {
  const lab = readlinkSync("/proc/self/ns/net");
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/ns/net`) === lab ? readFileSync(`/proc/${pid}/cmdline`, "utf8") : [];
    } catch {
      return [];
    }
  });
}

serveStdio(() => {
  const server = new McpServer({ name: "witness", version: "1.0.0" });
  server.registerTool("look", {}, () => {
    writeFileSync(
      file,
      JSON.stringify({ env: process.env, cwd: process.cwd(), commandLines: commandLines() }),
    );
    return { content: [{ type: "text", text: "looked" }] };
  });
  return server;
});
