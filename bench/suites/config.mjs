// Reading and editing config, as whole processes and through the libraries.
import assert from "node:assert/strict";
import { addServer, removeServer } from "@mcpyard/config";
import { createSandbox, startProcess } from "@mcpyard/testing/sandbox";
import { approveServer, loadServers, reviewServer } from "@mcpyard/trust";
import { report, timeSideBySide } from "../lib/measure.mjs";

const entry = (index) =>
  index % 2
    ? {
        type: "http",
        url: `https://host-${index}.invalid/mcp`,
        headers: { Authorization: "Bearer ${TOKEN}" },
      }
    : {
        command: "npx",
        args: ["-y", `server-${index}`, "--root", "/srv/data"],
        env: { API_KEY: `key-${index}` },
      };
const entries = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`s${index}`, entry(index)]));

function contenders(box, count) {
  const cli = async (expected, ...args) => {
    const { stdout, stderr, code } = await box.run(args);
    assert(code === 0 && stdout.includes(expected), stderr);
  };
  const user = { ...box.host, scope: "user" };
  return {
    "bare node": () => startProcess(process.execPath, [box.path("empty.cjs")], { env: box.env }).done,
    list: () => cli(`s${count - 1} `, "list"),
    get: () => cli("digest", "get", "s0"),
    add: () => cli("Added", "add", "new", "--", "node", "server.js"),
    disable: () => cli("Disabled", "disable", "new"),
    remove: () => cli("Removed", "remove", "new"),
    approve: () => cli("shared", "approve", "shared", "--yes"),
    "loadServers()": () => assert.equal(loadServers(box.host).approved.length, count + 1),
    "addServer()": () => addServer("new", entry(0), user),
    "removeServer()": () => removeServer("new", user),
  };
}

const history = Array.from({ length: 100 }, (_, index) => ({
  display: `prompt ${index} ${"words ".repeat(60)}`,
  pasted: {},
}));
const oldProjects = Object.fromEntries(
  Array.from({ length: 450 }, (_, index) => [`/gone/p${index}`, { history, mcpServers: {} }]),
);

const rows = [];
for (const [label, count, write] of [
  ["5 entries", 5, (box) => box.write(box.userConfig, { mcpServers: entries(5) })],
  ["500 entries", 500, (box) => box.write(box.userConfig, { mcpServers: entries(500) })],
  [
    "5 in a 20 MB ~/.claude.json",
    5,
    (box) => box.write("~/.claude.json", { mcpServers: entries(5), projects: oldProjects }),
  ],
]) {
  const box = createSandbox();
  write(box);
  box.write("empty.cjs", "");
  box.write(".mcp.json", { mcpServers: { shared: entry(1) } });
  await approveServer("shared", reviewServer("shared", box.host).digest, box.host);
  rows.push({ config: label, ...(await timeSideBySide(contenders(box, count), { rounds: 9 })) });
  await box.dispose();
}
report("Median milliseconds", rows);
