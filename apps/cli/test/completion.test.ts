import { cliPath, hasPrograms, sandbox, startProcess } from "@mcpyard/testing";
import { expect, test } from "vitest";
import { createCli } from "../src/cli.js";
import { suggest } from "../src/commands/completion/suggest.js";
import { sourceOf } from "../src/commands/completion/values.js";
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
  ["config se\tmcp.gateway.de\ttr\t", ["config", "set", "mcp.gateway.defer", "true"]],
  ["token rem\tbui\t", ["token", "remove", "build-bot"]],
  ["deny my\\ f\t@wr\t", ["deny", "my files", "@writes"]],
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
    await box.run(["token", "add", "build-bot"]);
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

/** Every command at any depth, with the words that lead to it. */
const commandsBelow = (parent, path = []) =>
  parent.commands.flatMap((command) => {
    const words = [...path, command.name()];
    return [{ command, words }, ...commandsBelow(command, words)];
  });

test("every command and option of the parser is offered", async () => {
  const program = await createProgram(createCli(), () => true);
  const valuesAfter = async (words, current) =>
    (await suggest(words, current, createCli(), async () => program)).map(({ value }) => value);
  const commands = commandsBelow(program);
  expect(commands.map(({ words }) => words.join(" "))).toContain("secret set");
  for (const { command, words } of commands) {
    expect(await valuesAfter(words.slice(0, -1), "")).toContain(command.name());
    const flags = command.options.flatMap(({ long, hidden }) => (hidden ? [] : long));
    expect(await valuesAfter(words, "-")).toEqual([...flags, "--help"]);
  }
});

const FREE_TEXT = [
  /<(n|count|seconds|when|port|host|host:port|origin|url|id|digest|json|key=\w+|'Name: value')>$/i,
  // A new name, or one from outside.
  /^(add|add-json|token add|import) <names?>$|--(name|allowed-host|command|oauth-\w+) /,
  // Only a running server knows these.
  /^(tools|call|read|prompts) <(tool|arguments|uri|prompt)>$/,
];

test("every value has a source of suggestions, or is known to be free text", async () => {
  const commands = commandsBelow(await createProgram(createCli(), () => true));
  const without = commands.flatMap(({ command, words }) =>
    [...command.registeredArguments, ...command.options.filter(({ required }) => required)]
      .filter((wanted) => !sourceOf(wanted, command))
      .map((wanted) => `${words.join(" ")} ${wanted.flags?.replace(/^-\w, /, "") ?? `<${wanted.name()}>`}`),
  );
  expect(without.filter((value) => !FREE_TEXT.some((pattern) => pattern.test(value)))).toEqual([]);
});

test("secrets, settings and the commands that help explains are offered by name", async () => {
  const box = sandbox();
  box.write(box.userConfig, {
    mcpServers: { db: { command: "x" } },
    profiles: [{ id: "review", provider: "codex" }],
  });
  await box.run(["secret", "set", "GH", "--command", "touch pwned"]);
  expect(await valuesAfter(["secret", "remove"], "", box)).toEqual(["GH"]);
  expect(await valuesAfter(["config", "get"], "profiles.review.mod", box)).toEqual([
    "profiles.review.model",
    "profiles.review.mode",
  ]);
  expect(await valuesAfter(["config", "add", "profiles.review.servers"], "", box)).toEqual(["db"]);
  expect(await valuesAfter(["share"], "", box)).toEqual(["db"]);
  expect(await valuesAfter(["help", "token"], "")).toEqual(["add", "list", "remove"]);
  expect(box.exists("pwned")).toBe(false);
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
