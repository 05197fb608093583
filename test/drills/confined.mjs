// What the drills of the sandbox share.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { hasPrograms, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";

const NOBODY = "65534";
const isRoot = process.getuid?.() === 0;

export const canConfine = hasPrograms("bwrap", "unshare", "setpriv");

/** A box whose commands run as an ordinary user, who is shown the checkout even if it lies in root's home. */
export function userBox(env = {}) {
  const box = sandbox();
  const checkout = isRoot ? join(box.root, "checkout") : repoRoot;
  if (isRoot) mkdirSync(checkout);
  const inCheckout = (path) => join(checkout, path);
  function commandLine(...words) {
    if (!isRoot) return [words[0], words.slice(1)];
    execFileSync("chown", ["-hR", `${NOBODY}:${NOBODY}`, box.root]);
    const become = `setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups`;
    return [
      "unshare",
      [
        "-m",
        "sh",
        "-c",
        `mount --bind "$0" "$1" && shift && exec ${become} "$@"`,
        repoRoot,
        checkout,
        ...words,
      ],
    ];
  }
  const options = { cwd: box.cwd, env: { ...box.env, ...env } };
  const cli = (...args) => commandLine(process.execPath, inCheckout("dist/mcpyard.cjs"), ...args);
  const run = (...args) => startProcess(...cli(...args), { ...options, input: "" }).done;
  box.write("~/diary.txt", "dear diary");
  box.write("README.md", "the project");
  return {
    ...box,
    inCheckout,
    variables: options.env,
    run,
    published: (name, ...args) => ({ command: inCheckout(`node_modules/.bin/mcp-server-${name}`), args }),
    /** Resolves to what git prints. It must succeed. */
    async git(...args) {
      const author = ["-c", "user.name=test", "-c", "user.email=test@example.test"];
      const { code, stdout, stderr } = await startProcess(...commandLine("git", ...author, ...args), options)
        .done;
      expect(code, stderr).toBe(0);
      return stdout;
    },
    async ok(...args) {
      const { code, stdout, stderr } = await run(...args);
      expect(code, stderr).toBe(0);
      return stdout;
    },
    /** A real client on a gateway. `call` gives a tool's text, after `ERROR: ` if it failed. */
    async gateway() {
      const [command, args] = cli("gateway");
      const transport = new StdioClientTransport({ command, args, ...options, stderr: "ignore" });
      const client = new Client({ name: "test", version: "1" });
      await client.connect(transport);
      onTestFinished(() => client.close());
      async function call(name, args) {
        const { content, isError } = await client.callTool({ name, arguments: args }, undefined, {
          timeout: 200_000,
        });
        return `${isError ? "ERROR: " : ""}${content.map((part) => part.text ?? part.type).join("\n")}`;
      }
      return { call, pid: transport.pid };
    },
  };
}

export const fileTools = (call, server) => ({
  read: (path) => call(`${server}__read_text_file`, { path }),
  write: (path) => call(`${server}__write_file`, { path, content: "written" }),
});
