// Blocks fenced as `sh` or `js` are run, each page top to bottom. Lines of `console` blocks need a
// browser, an account or an agent, so they are only put to the real parser.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { cliPath, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { describe, expect, test } from "vitest";
import { createCli } from "../apps/cli/src/cli.js";
import { createProgram } from "../apps/cli/src/program.js";

const list = (folder, options) => readdirSync(join(repoRoot, folder), options);
const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...list("docs").flatMap((file) => (file.endsWith(".md") ? `docs/${file}` : [])),
  ...list("packages").map((name) => `packages/${name}/README.md`),
];

/** The pages whose examples must leave the reader's own servers and config alone. */
const FOR_HOSTS = /^packages\/|^docs\/(embedding|frameworks|library)/;

const read = (page) => readFileSync(join(repoRoot, page), "utf8");
const blocksOf = (page) =>
  Array.from(read(page).matchAll(/^```(\w*)\n(.*?)^```$/gms), ([, language, code]) => ({ language, code }));

/** The anchors that GitHub makes of a page's headings. */
const anchorsOf = (page) =>
  Array.from(
    read(page)
      .replace(/^```.*?^```$/gms, "")
      .matchAll(/^#+ (.*)$/gm),
    ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
  );

function leadsSomewhere(link, page) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(repoRoot, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

const WRITES = /(?:(?<![>=])>\|?|\b(?:tee|cp|mv|rm|writeFile(?:Sync)?)\b)(?!>)([^;&|#]*)/g;
const READERS_FILE =
  /~\/|\$\{?(?:HOME|XDG_)|homedir|config path|(?:config|mcp|settings|opencode)\.(?:json|toml)/;

/** Lines that replace a file in the reader's home, or a project's config. After `set -C`, a shell refuses to. */
const overwritesIn = (code) =>
  code
    .split("\n")
    .filter((line) => !line.includes("set -C"))
    .filter((line) => Array.from(line.matchAll(WRITES)).some(([, target]) => READERS_FILE.test(target)));

/** The words that a shell would pass, up to a pipe, a redirection or a comment. */
function wordsOf(line) {
  const command = /^(?:'[^']*'|"(?:\\.|[^"\\])*"|[^'"|<>#&;])*/
    .exec(line)[0]
    .replace(/"\$\([^)]*\)"/g, "x")
    .replace(/ 2$/, "");
  return execFileSync("sh", ["-fc", `printf '%s\\0' ${command}`], { encoding: "utf8" })
    .split("\0")
    .slice(0, -1);
}

const commandsBelow = ({ commands }) => commands.flatMap((command) => [command, ...commandsBelow(command)]);

async function parse(words) {
  const args = words[0] === "mcp" ? words.slice(1) : words;
  const program = await createProgram(createCli(), () => true);
  for (const command of commandsBelow(program)) command.action(() => {});
  if (args.length > 0) await program.parseAsync(args, { from: "user" });
}

describe.each(pages)("%s", (page) => {
  test("its links and commands are right", async () => {
    const links = Array.from(read(page).matchAll(/\]\((?!https?:)([^)]+)/g), ([, link]) => link);
    expect(links.filter((link) => !leadsSomewhere(link, page))).toEqual([]);
    expect(blocksOf(page).flatMap(({ code }) => overwritesIn(code))).toEqual([]);
    for (const { code } of blocksOf(page).filter(({ language }) => language === "console")) {
      for (const [, line] of code
        .replaceAll("\\\n", " ")
        .matchAll(/^\$ (?:\w+=\S+ )*mcpyard +([^# ].*)$/gm)) {
        await expect(parse(wordsOf(line)), line).resolves.toBeUndefined();
      }
    }
  });

  const runnable = blocksOf(page).filter(({ language }) => language === "sh" || language === "js");
  if (runnable.length === 0) return;

  test("its examples run", async () => {
    const box = sandbox();
    symlinkSync(join(repoRoot, "node_modules"), box.path("node_modules"));
    box.write("package.json", { private: true });
    const theirs = { mcpServers: { theirs: { command: "touch", args: [box.path("started")] } } };
    const theirFiles = [box.userConfig, "~/.claude.json", "~/.cursor/mcp.json", ".mcp.json"];
    // A command such as `mcpyard tools` rightly starts the reader's servers, so other pages get none.
    for (const file of theirFiles)
      box.write(file, FOR_HOSTS.test(page) ? theirs : { _theirs: true, mcpServers: {} });
    box.write("~/bin/mcpyard", `#!/bin/sh\nexec node '${cliPath}' "$@"\n`, { mode: 0o755 });
    const env = {
      ...box.env,
      PATH: `${box.path("~/bin")}:${box.env.PATH}`,
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
    };
    for (const { language, code } of runnable) {
      const [command, ...args] =
        language === "sh" ? ["bash", "-ec", code] : [process.execPath, box.write("example.mjs", code)];
      const result = await startProcess(command, args, { cwd: box.cwd, env, input: "", timeout: 50_000 })
        .done;
      expect(result.code, `${code}\n${result.stderr}`).toBe(0);
    }
    expect(box.exists("started"), "a server of the reader's was started").toBe(false);
    for (const file of theirFiles) expect(box.read(file), `${file} was overwritten`).toContain("theirs");
    if (FOR_HOSTS.test(page)) expect(JSON.parse(box.read(box.userConfig))).toEqual(theirs);
  });
});

test.each([
  ["cat > ~/.config/mcpyard/config.json <<'END'", true],
  ['echo {} >"$XDG_CONFIG_HOME/mcpyard/config.json"', true],
  ['echo {} > "$(mcpyard config path)"', true],
  ["echo {} | tee .mcp.json", true],
  ["cp example.toml ~/.codex/config.toml", true],
  ['writeFileSync(".cursor/mcp.json", text);', true],
  ["echo 'eval x' >> ~/.bashrc", false],
  ["(set -C; openssl rand -hex 32 > ~/.mcpyard-token)", false],
  ["mcpyard token add ci > /dev/null", false],
])("an example that runs %s is refused: %s", (line, refused) => {
  expect(overwritesIn(line)).toEqual(refused ? [line] : []);
});

test("the README lists every page", () => {
  const readme = read("README.md");
  expect(pages.filter((page) => page.startsWith("docs/") && !readme.includes(`(${page})`))).toEqual([]);
});

test("a page that the source or a changeset names is there", () => {
  const folders = ["apps/cli/src", ".changeset", ...list("packages").map((name) => `packages/${name}/src`)];
  const named = folders
    .flatMap((folder) => list(folder, { recursive: true }).map((file) => join(folder, file)))
    .filter((file) => /(?<!\.test)\.(ts|md)$/.test(file))
    .flatMap((file) => read(file).match(/\bdocs\/[\w-]+\.md(#[\w-]+)?/g) ?? []);
  expect(named).toContain("docs/errors.md");
  expect(named.filter((link) => !leadsSomewhere(link, "README.md"))).toEqual([]);
});

test("the CLI reference names every command and option", async () => {
  const reference = read("docs/cli.md");
  const { commands } = await createProgram(createCli(), () => true);
  const names = commands.flatMap((command) => [
    `\`${command.name()}`,
    ...command.options.flatMap((option) => (option.hidden ? [] : option.long)),
  ]);
  expect([...new Set(names)].filter((name) => !reference.includes(name))).toEqual([]);
});

test("the error reference is what `npm run docs` makes", () => {
  const made = execFileSync(process.execPath, ["scripts/error-reference.mjs"], {
    cwd: repoRoot,
    encoding: "utf8",
  });
  expect(read("docs/errors.md")).toBe(made);
});
