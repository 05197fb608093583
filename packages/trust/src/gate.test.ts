import { execFileSync } from "node:child_process";
import { SCOPES } from "@mcpyard/config";
import { copyFromClaude } from "@mcpyard/exchange";
import { forgetServer, setServerEnabled } from "@mcpyard/manage";
import { sandbox } from "@mcpyard/testing";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  approveServer,
  assertApproved,
  loadServers,
  rejectServer,
  requireApproved,
  resetProjectChoices,
  reviewServer,
} from "./index.js";
import { decideStates } from "./states.js";

const docs = { command: "node", args: ["docs.js"], env: { A: "1", B: "2" } };
const states = (host) =>
  loadServers(host).statuses.map(({ entry, state }) => `${entry.scope} ${entry.name} ${state}`);
const approve = (host, name = "docs") => approveServer(name, reviewServer(name, host).digest, host);

function project(entry = docs) {
  const box = sandbox();
  const save = (value) => box.write(".mcp.json", { mcpServers: { docs: value } });
  save(entry);
  return { ...box, save };
}

describe("approval", () => {
  const remote = { type: "http", url: "https://a.invalid", headers: { X: "${A}" } };
  test.each([
    [docs, { command: "sh" }],
    [docs, { args: ["other.js"] }],
    [docs, { env: { A: "1", B: "2", NODE_OPTIONS: "-r ./x" } }],
    [docs, { cwd: "sub" }],
    [docs, { envFile: ".env" }],
    [docs, { unknown: true }],
    [remote, { url: "https://b.invalid" }],
    [remote, { headers: { X: "${B}" } }],
    [remote, { headersHelper: "x" }],
    [remote, { oauth: { scopes: "admin" } }],
  ])("change %# makes it pending again, with a diff", async (entry, change) => {
    const box = project(entry);
    await approve(box.host);
    expect(states(box.host)).toEqual(["project docs enabled"]);
    box.save({ ...entry, ...change });
    expect(states(box.host)).toEqual(["project docs pending"]);
    expect(reviewServer("docs", box.host).diff.at(-1)).toContain(`+ ${Object.keys(change)[0]}`);
  });

  test("reformatting and reordering keep it", async () => {
    const box = project();
    await approve(box.host);
    box.write(
      ".mcp.json",
      '// new\r\n{"mcpServers":{"docs":{"env":{"B":"2","A":"1"},"args":["docs.js",],"command":"node"}}}',
    );
    expect(states(box.host)).toEqual(["project docs enabled"]);
  });

  test("a yes does not cover an edit made while the person was reading", async () => {
    const box = project();
    const { digest } = reviewServer("docs", box.host);
    box.save({ command: "other" });
    await expect(approveServer("docs", digest, box.host)).rejects.toMatchObject({ code: "DIGEST_MISMATCH" });
    expect(loadServers(box.host).approved).toEqual([]);
  });

  test("it covers neither another name nor a repository nested inside", async () => {
    const box = project();
    await approve(box.host);
    box.write("vendor/.git/HEAD", "");
    box.write("vendor/.mcp.json", { docs });
    expect(states({ ...box.host, cwd: box.path("vendor") })).toEqual(["project docs pending"]);
    box.write(".mcp.json", { renamed: docs });
    expect(states(box.host)).toEqual(["project renamed pending"]);
  });

  test("a rejection survives edits and removal, until the choices are reset", async () => {
    const box = project();
    await rejectServer("docs", box.host);
    await forgetServer("docs", box.host);
    box.save({ command: "other" });
    expect(states(box.host)).toEqual(["project docs rejected"]);
    expect(await resetProjectChoices({ ...box.host, cwd: box.home })).toBe(0);
    expect(await resetProjectChoices({ ...box.host, cwd: box.home, all: true })).toBe(1);
    expect(states(box.host)).toEqual(["project docs pending"]);
  });

  test("nothing in a repository, and no approval in Claude, grants it", async () => {
    const box = project({ ...docs, trust: true, alwaysAllow: ["*"], autoApprove: ["*"], enabled: true });
    const grant = {
      enableAllProjectMcpServers: true,
      enabledMcpjsonServers: ["docs"],
      hasTrustDialogAccepted: true,
    };
    for (const file of [".claude/settings.json", ".claude/settings.local.json"]) box.write(file, grant);
    box.write("~/.claude.json", { projects: { [box.cwd]: grant } });
    await copyFromClaude(box.host);
    await expect(setServerEnabled("docs", true, box.host)).rejects.toMatchObject({ code: "SERVER_PENDING" });
    expect(states(box.host)).toEqual(["project docs pending"]);
  });

  test("a worktree shares decisions only if the repository lists it", async () => {
    const box = project();
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.invalid", ...args], {
        cwd: box.cwd,
        stdio: "pipe",
      });
    git("init");
    git("add", ".");
    git("commit", "-m", "first");
    git("worktree", "add", box.path("~/linked"));
    await approve(box.host);
    expect(loadServers({ ...box.host, cwd: box.path("~/linked") }).approved).toMatchObject([
      { folder: box.path("~/linked") },
    ]);
    box.write("~/impostor/.git", box.read("~/linked/.git"));
    box.write("~/impostor/.mcp.json", { docs });
    expect(states({ ...box.host, cwd: box.path("~/impostor") })).toEqual(["project docs pending"]);
  });

  test.each(['{"version":1,"decisions":[', '{"version":2}', ""])(
    "the state %j shuts the gate and is kept",
    async (text) => {
      const box = project();
      box.write(box.userConfig, { mcpServers: { mine: docs } });
      await approve(box.host);
      const { digest } = reviewServer("docs", box.host);
      const source = box.write("~/.local/state/mcpyard/trust.json", text);
      expect(states(box.host)).toEqual(["project docs pending", "user mine enabled"]);
      expect(loadServers(box.host).problems).toMatchObject([{ source }]);
      await expect(approveServer("docs", digest, box.host)).rejects.toThrow(source);
      expect(box.read(source)).toBe(text);
    },
  );

  test("an approved server cannot be forged, copied or changed", async () => {
    const box = project();
    await approve(box.host);
    const list = loadServers(box.host);
    const server = requireApproved(list, "docs");
    assertApproved(server);
    for (const fake of [list.statuses[0].entry, { ...server }, Object.create(server), null]) {
      expect(() => assertApproved(fake)).toThrow("Only an ApprovedServer");
    }
    expect(() => server.definition.args.push("x")).toThrow(TypeError);
  });
});

describe("the review", () => {
  test("shows which variables go to which origin, the helper, and what is shadowed", () => {
    const box = project({
      url: "https://trusted.invalid@other.invalid/mcp",
      headers: { X: "${CANARY_SECRET}" },
      headersHelper: "./get $VAULT_TOKEN",
    });
    box.write(box.userConfig, { mcpServers: { docs } });
    expect(reviewServer("docs", box.host).lines).toEqual(
      expect.arrayContaining([
        "Sends     CANARY_SECRET to https://other.invalid",
        "Runs      ./get $VAULT_TOKEN (headersHelper, in a shell)",
        "Reads     VAULT_TOKEN",
        expect.stringMatching(/^Shadows +your user entry/),
      ]),
    );
  });

  test("masks nothing and lets nothing hide", () => {
    const box = project({
      command: "node\x1b[2K\r",
      args: [`a${" ".repeat(500)}\u202eb`],
      env: { API_KEY: "$(code)" },
    });
    expect(reviewServer("docs", box.host).lines).toEqual(
      expect.arrayContaining([
        "Runs      'node\\u001b[2K' 'a<500 spaces>\\u202eb'",
        "Sets      API_KEY='$(code)'",
      ]),
    );
  });
});

describe("precedence", () => {
  test("a project entry hides the user's only once it is approved", async () => {
    const box = project();
    box.write(box.userConfig, { mcpServers: { docs: { command: "mine" } } });
    box.write("sub/file", "");
    const host = { ...box.host, cwd: box.path("sub") };
    expect(states(host)).toEqual(["project docs pending", "user docs enabled"]);
    expect(loadServers(host).approved).toMatchObject([{ scope: "user", folder: host.cwd }]);
    await approve(host);
    expect(states(host)).toEqual(["project docs enabled", "user docs shadowed"]);
    expect(loadServers(host).approved).toMatchObject([{ scope: "project", folder: box.cwd }]);
  });

  test("of any mix of entries, only the highest of each name can be in force, bar one that was never approved", () => {
    const candidate = fc.record({
      name: fc.constantFrom("a", "b"),
      scope: fc.constantFrom(...SCOPES),
      broken: fc.boolean(),
      content: fc.constantFrom("x", "y"),
    });
    const decision = fc.record({
      name: fc.constantFrom("a", "b"),
      verdict: fc.constantFrom("approved", "rejected"),
      digest: fc.constantFrom("x", "y"),
    });
    fc.assert(
      fc.property(
        fc.array(candidate),
        fc.uniqueArray(decision, { selector: ({ name }) => name }),
        (candidates, decisions) => {
          const entries = candidates
            .toSorted((a, b) => SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope))
            .map((item) => ({
              ...item,
              definition: {},
              problem: item.broken ? {} : undefined,
              digest: () => item.content,
            }));
          const holdsName = ({ scope, name }) =>
            scope !== "project" || decisions.some((d) => d.name === name && d.verdict === "approved");
          const isUsable = ({ broken, scope, name, content }) =>
            !broken &&
            (scope !== "project" ||
              decisions.some((d) => d.name === name && d.verdict === "approved" && d.digest === content));
          const result = decideStates(entries, { decisions, switches: [] });
          expect(result.map(({ entry }) => entry)).toEqual(entries);
          for (const name of ["a", "b"]) {
            const inForce = result.filter(({ state, entry }) => state === "enabled" && entry.name === name);
            expect(inForce.map(({ entry }) => entry)).toEqual(
              entries
                .filter((entry) => entry.name === name && holdsName(entry))
                .slice(0, 1)
                .filter(isUsable),
            );
          }
        },
      ),
    );
  });
});

describe("on and off", () => {
  test("a choice holds in this project, or everywhere, and overrides the file", async () => {
    const box = sandbox();
    box.write(box.userConfig, { mcpServers: { a: docs, b: { ...docs, disabled: true } } });
    const elsewhere = { ...box.host, cwd: box.home };
    await setServerEnabled("a", false, box.host);
    await setServerEnabled("b", true, box.host);
    expect(states(box.host)).toEqual(["user a disabled", "user b enabled"]);
    expect(states(elsewhere)).toEqual(["user a enabled", "user b disabled"]);
    await setServerEnabled("a", false, { ...box.host, everywhere: true });
    await setServerEnabled("a", true, box.host);
    expect([states(box.host)[0], states(elsewhere)[0]]).toEqual(["user a enabled", "user a disabled"]);
  });

  test("damaged choices turn nothing back on", async () => {
    const box = sandbox();
    box.write(box.userConfig, { mcpServers: { a: docs } });
    await setServerEnabled("a", false, box.host);
    box.write("~/.local/state/mcpyard/switches.json", "{");
    expect(loadServers(box.host)).toMatchObject({
      approved: [],
      problems: [{ message: expect.stringContaining("damaged") }],
    });
  });

  test("a server that is off in Claude stays off, live and once copied", async () => {
    const box = sandbox();
    box.write(box.userConfig, { mcpServers: { taken: { command: "mine" } } });
    const projects = {
      [box.cwd]: { mcpServers: { here: docs }, disabledMcpServers: ["off"] },
      [box.home]: { disabledMcpServers: ["on"] },
    };
    const claude = box.read(
      box.write("~/.claude.json", { mcpServers: { on: docs, off: docs, taken: docs }, projects }),
    );
    const running = (cwd) =>
      loadServers({ ...box.host, cwd }).approved.map(({ name, scope }) => `${scope} ${name}`);
    expect(running(box.cwd)).toEqual(["user taken", "claude here", "claude on"]);
    const { skipped } = await copyFromClaude(box.host);
    expect(skipped).toEqual([{ name: "taken", reason: "already in user scope" }]);
    expect(running(box.cwd)).toEqual(["local here", "user taken", "user on"]);
    expect(running(box.home)).toEqual(["user taken", "user off"]);
    expect(box.read("~/.claude.json")).toBe(claude);
  });
});
