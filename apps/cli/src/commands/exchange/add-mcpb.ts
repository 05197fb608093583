import { counted, ownValue, printable, YardError, yardPaths } from "@mcpyard/core";
import { type BundlePlan, type PlanOptions, planBundle, type SettingPrompt } from "@mcpyard/mcpb";
import { describeEntry } from "@mcpyard/trust";
import type { Command } from "commander";
import { commandFor } from "../../app.js";
import type { Cli } from "../../cli.js";
import { addExamples, collect, usageError } from "../../command.js";
import { note, print } from "../../terminal/output.js";
import { ask, canAsk, confirm } from "../../terminal/prompt.js";
import { withSpinner } from "../../terminal/spinner.js";
import { scopeOption } from "../configure/scope-option.js";

type Flags = Pick<PlanOptions, "scope" | "name" | "force" | "ignoreCompatibility"> & {
  dryRun?: boolean;
  set?: string[];
  setEnv?: string[];
};

export function define(command: Command, cli: Cli): void {
  command
    .argument("<file>", "a .mcpb or .dxt bundle")
    .addOption(scopeOption("for this project, or for all", ["local", "user"]).default("local"))
    .option("--name <name>", "what to call the server (default: the bundle's name)")
    .option("--set <key=value>", "one of the bundle's settings (repeatable, also for lists)", collect)
    .option("--set-env <key=VARIABLE>", "the same, read from an environment variable", collect)
    .option("--dry-run", "show what would run, and install nothing")
    .option("--force", "replace a server of that name that is not this bundle; allow a secret in arguments")
    .option("--ignore-compatibility", "install even if the platform or runtime does not suit")
    .action((file: string, flags: Flags) => install(file, flags, cli));
  addExamples(
    command,
    "add-mcpb ./server.mcpb",
    "add-mcpb -s user files.mcpb --set dirs=~/notes --set dirs=~/papers --set-env api_key=API_KEY",
  );
}

async function install(file: string, flags: Flags, cli: Cli): Promise<void> {
  const settings = settingsFrom(flags, cli);
  const plan = await planBundle(file, { ...cli, ...flags, settings, ask: canAsk() ? askFor : undefined });
  (flags.dryRun ? print : note)(describePlan(plan).join("\n"));
  for (const warning of plan.warnings) cli.logger.warn(warning);
  if (flags.dryRun) return;

  const isConfirmed = plan.needsConfirmation && canAsk();
  if (isConfirmed && !(await confirm("Install it anyway?")))
    throw new YardError("CANCELLED", "Not installed");

  const interruption = new AbortController();
  const cancel = () => interruption.abort(new YardError("CANCELLED", "Cancelled; nothing was installed"));
  process.once("SIGINT", cancel).once("SIGTERM", cancel);
  await withSpinner("Unpacking", (relabel) =>
    plan.install({
      isConfirmed,
      signal: interruption.signal,
      onProgress: ({ files, bytes }) =>
        relabel(`Unpacking: ${Math.floor((100 * bytes) / plan.bytes)}%, ${files} of ${plan.files} files`),
    }),
  );
  const { name, scope, upgradeFrom, manifest } = plan;
  const done = upgradeFrom ? `Upgraded "${name}" from ${upgradeFrom} to` : `Installed "${name}"`;
  print(printable(`${done} ${manifest.version} in ${scope} scope`));
  print(printable(`File: ${yardPaths(cli).configFile}`));
  note(`Try it with: ${commandFor("tools", name)}`);
}

function settingsFrom({ set = [], setEnv = [] }: Flags, cli: Cli): Record<string, string[]> {
  const settings = new Map<string, string[]>();
  function add(flag: string, pair: string, read: (text: string) => string): void {
    const [, key, text = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!key) throw usageError(`${flag} takes a key, then "=", then its value`);
    settings.set(key.trim(), [...(settings.get(key.trim()) ?? []), read(text)]);
  }
  for (const pair of set) add("--set", pair, (value) => value);
  for (const pair of setEnv) {
    add("--set-env", pair, (variable) => {
      const value = ownValue(cli.env, variable);
      if (value !== undefined) return value;
      // Not quoted: someone may have passed the secret in place of its name.
      throw usageError(
        `The variable that --set-env names for "${printable(pair.split("=")[0] ?? "")}" is not set`,
      );
    });
  }
  return Object.fromEntries(settings);
}

async function askFor({ key, setting, defaults, problem }: SettingPrompt): Promise<string[]> {
  const { title = key, description, sensitive: secret, multiple, required, type } = setting;
  if (problem ?? description) note(printable(problem ?? description ?? ""));
  const fallback = secret ? "has a default" : defaults.join(", ");
  const hint = defaults.length > 0 ? ` [${fallback}]` : required ? "" : " (optional)";
  const answers: string[] = [];
  let question = `${title}${type === "boolean" ? " (yes or no)" : ""}${hint}:`;
  do {
    const answer = await ask(question, { secret });
    if (answer.trim() === "") break;
    answers.push(answer);
    question = "Another (Enter to finish):";
  } while (multiple);
  return answers;
}

function describePlan({ manifest, definition, folder, signature, files, bytes }: BundlePlan): string[] {
  const { name, version, author, description } = manifest;
  const facts = [
    `Bundle    ${name} ${version}${author ? `, by ${author.name}` : ""}`,
    ...(description ? [`About     ${description}`] : []),
    `Signature ${signature === "none" ? "none" : "present, but not checked"}`,
    `Size      ${counted(files, "file")}, ${(bytes / 1e6).toFixed(1)} MB`,
  ];
  return [
    ...facts.map(printable),
    ...describeEntry({ definition: { ...definition, cwd: undefined }, extras: {} }, folder),
  ];
}
