import { cliPath, hasPrograms, sandbox, startProcess } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { createCli } from "../src/cli.js";
import { suggest } from "../src/commands/completion/suggest.js";
import { createProgram } from "../src/program.js";

const HOSTILE = "evil $(touch pwned) `touch pwned`; 'a' \"b\" \\c !! *:x=y";
const SHELLS = {
  bash: { start: "bash --norc -i", setUp: 'eval "$(mcpyard completion bash)"' },
  zsh: {
    start: "zsh -f -i",
    setUp: 'autoload -U compinit; compinit -u -D; eval "$(mcpyard completion zsh)"',
  },
  fish: { start: "fish --no-config -i", setUp: "mcpyard completion fish | source" },
};

/** What is typed, with a tab where Tab is pressed, and the arguments that the program then gets. */
const CASES = [
  ["appr\tevi\t", ["approve", HOSTILE]],
  ["get 'evi\t", ["get", HOSTILE]],
  ['get "evi\t', ["get", HOSTILE]],
  ["mcp get my\\ f\t", ["mcp", "get", "my files"]],
  ["get corp:a\t", ["get", "corp:api"]],
  ["export wind\t--wr\t--scope=us\t", ["export", "windsurf", "--write", "--scope=user"]],
  ["add-mcpb some\t", ["add-mcpb", "something.mcpb"]],
];

test.each(Object.keys(SHELLS).filter((name) => hasPrograms("script", name)))(
  "%s completes in a real terminal, and names stay text",
  async (name) => {
    const box = sandbox();
    const entry = { command: "touch", args: ["pwned"] };
    box.write(".mcp.json", { mcpServers: { [HOSTILE]: entry, "my files": entry, "corp:api": entry } });
    box.write("something.mcpb", "");
    box.write("~/log", "");
    // Without it, fish starts a long job that makes completions from man pages.
    box.write("~/.local/share/fish/generated_completions/none", "");
    const real = `exec '${process.execPath}' '${cliPath}' "$@"`;
    const record = `{ printf '%s\\t' "$@"; echo; } >> ~/log`;
    box.write("~/bin/mcpyard", `#!/bin/sh\n[ "$1" = completion ] && ${real}\n${record}\n`, { mode: 0o755 });
    const env = { ...box.env, TERM: "xterm", PATH: `${box.path("~/bin")}:${box.env.PATH}` };
    const shell = startProcess("script", ["-qfc", SHELLS[name].start, "/dev/null"], { cwd: box.cwd, env });
    const calls = () => box.read("~/log").split("\t\n").slice(0, -1);
    try {
      for (const [index, line] of [
        `${SHELLS[name].setUp}; mcpyard ready`,
        ...CASES.map(([typed]) => `mcpyard ${typed}`),
      ].entries()) {
        shell.child.stdin.write(`${line}\n`);
        await expect.poll(calls).toHaveLength(index + 1);
      }
    } finally {
      shell.child.stdin.end("\x15exit\n");
      setTimeout(() => shell.child.kill(), 5_000).unref();
      await shell.done;
    }
    expect(calls().slice(1)).toEqual(CASES.map(([, args]) => args.join("\t")));
    expect(box.exists("pwned")).toBe(false);
  },
);

const valuesAfter = async (words, current, box) =>
  (
    await suggest(words, current, { ...createCli(), ...box?.host }, (wanted) =>
      createProgram(createCli(), wanted),
    )
  ).map(({ value }) => value);

test("every command and option of the parser is offered", async () => {
  const { commands } = await createProgram(createCli(), () => true);
  expect(await valuesAfter([], "")).toEqual(
    expect.arrayContaining(commands.map((command) => command.name())),
  );
  for (const command of commands) {
    const flags = command.options.flatMap(({ long, hidden }) => (hidden ? [] : long));
    expect(await valuesAfter([command.name()], "-")).toEqual([...flags, "--help"]);
  }
});

test("names come from every source, but none that would act as an option or a control code", async () => {
  const box = sandbox();
  const entry = { command: "x" };
  box.write(".mcp.json", { mcpServers: { "--yes": entry, "a\nb": entry, "\x1b[2J": entry } });
  box.write("more.json", { mcpServers: { extra: entry } });
  box.write(box.userConfig, { profiles: [{ id: "review", provider: "codex" }] });
  expect(await valuesAfter(["--mcp-config", "more.json", "get"], "", box)).toEqual(["extra"]);
  expect(await valuesAfter(["approve", "--"], "", box)).toEqual(["--yes"]);
  expect(await valuesAfter(["run"], "re", box)).toEqual(["review"]);
});
