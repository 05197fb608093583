// Prints docs/panel.svg: two screens of the real panel, captured from tmux. It needs a build: npm run picture

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { startOAuthMock } from "../test/support/oauth-mock.mjs";
import { cliPath, createSandbox, repoRoot } from "../test/support/sandbox.mjs";
import { terminalSvg } from "./terminal-svg.mjs";

const COLUMNS = 80;
const box = createSandbox();
const provider = await startOAuthMock();
const server = ["-u", "-f", "/dev/null", "-S", join(box.root, "tmux")];
const tmux = (...args) =>
  execFileSync("tmux", [...server, ...args], { cwd: box.cwd, env: box.env, encoding: "utf8" });

function setUp() {
  box.env.PATH = `${join(repoRoot, "node_modules/.bin")}:${box.env.PATH}`;
  box.write(box.userConfig, {
    mcpServers: {
      fs: { command: "mcp-server-filesystem", args: ["."] },
      everything: { command: "mcp-server-everything" },
      docs: { command: "mcp-server-filesystem", args: ["no-such-folder"] },
      notion: { type: "http", url: provider.url },
      sentry: { type: "http", url: "https://sentry.invalid/mcp", disabled: true },
    },
    policy: { fs: { tools: { write_file: "deny", edit_file: "ask" } } },
  });
  box.write(".mcp.json", { mcpServers: { corp: { type: "http", url: "https://mcp.corp.example/mcp" } } });
}

/** The screen with its colours, once it shows all of `wanted`. */
async function capture(...wanted) {
  for (let tries = 0; tries < 600; tries++) {
    const screen = tmux("capture-pane", "-p", "-e");
    if (wanted.every((pattern) => pattern.test(stripVTControlCharacters(screen)))) return screen;
    await sleep(100);
  }
  throw new Error(`The panel never showed ${wanted.join(", ")}:\n${tmux("capture-pane", "-p")}`);
}

try {
  setUp();
  tmux("new-session", "-d", "-x", `${COLUMNS}`, "-y", "11", process.execPath, cliPath);
  await capture(/fs .* tools/, /everything .* tools/, /docs .* failed/, /needs sign-in/);
  tmux("send-keys", "Down");
  // The server that fails is tried again meanwhile.
  const servers = await capture(/❯ fs/, /docs .* failed/, /1 failed/, /needs sign-in/);
  tmux("resize-window", "-y", "17");
  await capture(/^(.*\n){16}.*Quit/);
  tmux("send-keys", "Enter", "Down", "Down", "Down", "Down");
  const tools = await capture(/❯ write_file/, /Esc Back/);
  process.stdout.write(terminalSvg([servers, tools], { columns: COLUMNS, title: "The mcpyard panel" }));
} finally {
  tmux("kill-server");
  await provider.close();
  await box.dispose();
}
