// The official suite's server scenarios that ask for no particular tool.
import { cliPath, createSandbox, loopbackOnly, startProcess } from "@mcpyard/testing";
import { LEGACY, MODERN } from "@mcpyard/testing/mcp-requests";
import { skillText } from "@mcpyard/testing/serving";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readChecks, suiteCommand } from "./suite.mjs";

const BOTH = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"];
const RUNS = [
  ["skills", LEGACY, [...BOTH, "server-initialize", "ping", "resources-subscribe", "resources-unsubscribe"]],
  [
    "skills",
    MODERN,
    [...BOTH, "server-stateless", "server-sse-multiple-streams", "caching", "http-header-validation"],
  ],
  [
    "skills",
    MODERN,
    [
      "sep-2164-resource-not-found",
      "sep-2640-skills-enumeration",
      "sep-2640-skills-manifest",
      "sep-2640-skills-directory",
    ],
  ],
  ["bridge", LEGACY, ["tools-list", "resources-subscribe"]],
  ["bridge", MODERN, ["caching", "sep-2164-resource-not-found", "sep-2640-skills-manifest"]],
  // These need a session, which `skills` never gives.
  ["gateway", LEGACY, ["server-initialize", "server-session-lifecycle", "server-sse-multiple-streams"]],
];
const SKILLS = "skills --skill-dir skills --prompt-dir prompts";
const COMMANDS = {
  skills: SKILLS,
  gateway: "gateway --no-auth",
  bridge: "gateway --no-auth --mcp-config bridged.json --only s --no-prefix",
};

/** Checks that call a tool which only the suite's own example server has. */
const NEED_FIXTURE_TOOLS = {
  "server-stateless": [
    "sep-2575-server-rejects-undeclared-capability", // test_missing_capability
    "sep-2575-missing-capability-http-400", // test_missing_capability
    "sep-2575-http-server-no-independent-requests-on-stream", // test_streaming_elicitation
    "sep-2575-server-no-log-without-loglevel", // test_logging_tool
    "sep-2575-server-sends-prompts-list-changed-on-subscription", // test_trigger_prompt_change
  ],
};

// The server and the suite share one private network, so a shell starts both.
const beside = (server) => `
  "$1" "$2" ${COMMANDS[server]} --transport http --listen 127.0.0.1:7777 2> "$3" &
  trap "kill $!" EXIT
  until grep -qs listening "$3"; do kill -0 $! || exit; sleep 0.05; done
  shift 3
  "$@"`;

const box = createSandbox();
beforeAll(() => {
  box.write("bridged.json", {
    mcpServers: { s: { command: process.execPath, args: [cliPath, ...SKILLS.split(" ")] } },
  });
  box.write("skills/review/SKILL.md", skillText("review"));
  box.write("skills/review/references/style.md", "Be brief.\n");
  box.write("skills/review/scripts/check.sh", "true\n");
  box.write("skills/team/deploy/SKILL.md", skillText("deploy", "Ship it.\n", "metadata:\n  owner: team\n"));
  box.write("prompts/explain.md", "Explain $ARGUMENTS\n");
});
afterAll(() => box.dispose());

const cases = RUNS.flatMap(([server, revision, names]) => names.map((name) => [server, name, revision]));

test.each(cases)("%s passes %s, in %s", async (server, scenario, revision) => {
  const results = box.path(`${server}-${scenario}-${revision}`);
  const selection = ["--scenario", scenario, "--spec-version", revision, "--force"];
  const suite = suiteCommand(["server", "--url", "http://127.0.0.1:7777/mcp", ...selection, "-o", results]);
  const script = ["-c", beside(server), "sh", process.execPath, cliPath, `${results}.log`, ...suite];
  const { stdout, stderr } = await startProcess(...loopbackOnly("sh", script), { cwd: box.cwd, env: box.env })
    .done;
  expect(box.exists(results), stdout + stderr).toBe(true);

  const checks = readChecks(results);
  const withStatus = (...statuses) => checks.filter(({ status }) => statuses.includes(status));
  const failed = withStatus("FAILURE", "WARNING");
  expect(
    failed.map(({ id }) => id),
    stdout,
  ).toEqual(NEED_FIXTURE_TOOLS[scenario] ?? []);
  expect(withStatus("SUCCESS").filter(({ id }) => id !== "wire-schema-valid").length).toBeGreaterThan(0);
});
