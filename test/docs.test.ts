// Blocks fenced as `sh` or `js` are run, each page top to bottom. Lines of `console` blocks need a
// browser, an account or an agent, so they are only put to the real parser.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { cliPath, repoRoot, sandbox, startProcess } from "@mcpyard/testing";
import { describe, expect, test } from "vitest";
import { createCli } from "../apps/cli/src/cli.js";
import { createProgram } from "../apps/cli/src/program.js";

const list = (folder) => readdirSync(join(repoRoot, folder));
const pages = [
  "README.md",
  ...list("docs").flatMap((file) => (file.endsWith(".md") ? `docs/${file}` : [])),
  ...list("packages").map((name) => `packages/${name}/README.md`),
];

/** The pages whose examples must leave the reader's own servers and config alone. */
const FOR_HOSTS = /^packages\/|^docs\/(embedding|frameworks)/;

const read = (page) => readFileSync(join(repoRoot, page), "utf8");
const blocksOf = (page) =>
  Array.from(read(page).matchAll(/^```(\w*)\n(.*?)^```$/gms), ([, language, code]) => ({ language, code }));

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

async function parse(words) {
  const args = words[0] === "mcp" ? words.slice(1) : words;
  const program = await createProgram(createCli(), () => true);
  for (const command of program.commands) command.action(() => {});
  if (args.length > 0) await program.parseAsync(args, { from: "user" });
}

describe.each(pages)("%s", (page) => {
  test("its links and commands are right", async () => {
    const links = Array.from(read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g), ([, target]) => target);
    expect(links.filter((target) => !existsSync(join(repoRoot, dirname(page), target)))).toEqual([]);
    for (const { code } of blocksOf(page).filter(({ language }) => language === "console")) {
      for (const [, line] of code.replaceAll("\\\n", " ").matchAll(/^\$ (?:\w+=\S+ )*mcpyard (.*)$/gm)) {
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
    if (FOR_HOSTS.test(page)) for (const file of ["~/.claude.json", box.userConfig]) box.write(file, theirs);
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
    if (FOR_HOSTS.test(page)) expect(JSON.parse(box.read(box.userConfig))).toEqual(theirs);
  });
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
