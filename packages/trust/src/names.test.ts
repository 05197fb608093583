import { rmSync } from "node:fs";
import { forgetServer, setServerEnabled } from "@mcpyard/manage";
import { sandbox } from "@mcpyard/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  approveServer,
  findServer,
  loadServers,
  rejectServer,
  requireApproved,
  reviewServer,
} from "./index.js";

const file = (command, more) => JSON.stringify({ mcpServers: { db: { command, ...more } } }, null, 2);
const approve = (host) => approveServer("db", reviewServer("db", host).digest, host);
const reached = (host) => loadServers(host).approved.find(({ name }) => name === "db")?.definition.command;

/** Ways to spoil a file that holds `db`. */
const BREAKAGES = [
  (text) => `<<<<<<< HEAD\n${text}`,
  (text) => text.slice(0, -1),
  (text) => text.replace('"db"', 'db"'),
  (text) => `${text.replace('"db"', '"\\u0064b"')}}`,
  (text) => text.replace('"mcpServers"', '"mcpServer"'),
  (text) => text.replace('"command"', '"comand"'),
  (text) => text.replace('"command"', '"url": "https://h.invalid", "command"'),
  (text) => text.replace('"command"', '"exludeTools": ["drop"], "command"'),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
];

test("whatever is edited, broken, approved or switched, a name reaches only the server that was chosen for it", async () => {
  const place = fc.constantFrom("project", "project", "user", "claude");
  const step = fc.oneof(
    fc.record({ act: fc.constant("write"), place, version: fc.nat(2) }),
    fc.record({ act: fc.constant("break"), place, how: fc.constantFrom(...BREAKAGES) }),
    fc.record({ act: fc.constant("delete"), place }),
    fc.record({ act: fc.constantFrom("approve", "approve", "reject", "disable", "enable", "remove") }),
  );
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 14 }), async (steps) => {
      const box = sandbox();
      const paths = { project: ".mcp.json", user: box.userConfig, claude: "~/.claude.json" };
      box.write("~/.config/Claude/claude_desktop_config.json", file("desktop"));
      box.write("~/Library/Application Support/Claude/claude_desktop_config.json", file("desktop"));
      // What the person knows: what each file is meant to hold, and what they have said.
      const files = { desktop: { command: "desktop" } };
      const [approved, off] = [new Set(), new Set()];
      let choseProject = false;
      const holder = () =>
        choseProject ? "project" : ["user", "claude", "desktop"].find((name) => files[name]);
      const expected = () => {
        const { command, isBroken } = files[holder()] ?? { isBroken: true };
        const isOff = off.has(holder().replace("desktop", "claude"));
        return isBroken || isOff || (choseProject && !approved.has(command)) ? undefined : command;
      };

      for (const { act, place, version, how } of steps) {
        const isSound = files.project && !files.project.isBroken;
        if (act === "write") {
          files[place] = { command: `${place}-${version}` };
          box.write(paths[place], file(files[place].command));
        } else if (act === "break" && files[place]) {
          // Claude Code's file holds much else, so an unknown key there is no sign of a slip.
          if (place === "claude" && how === BREAKAGES[4]) continue;
          files[place].isBroken = true;
          box.write(paths[place], how(file(files[place].command)));
        } else if (act === "delete") {
          delete files[place];
          rmSync(box.path(paths[place]), { force: true });
        } else if (act === "approve" && isSound) {
          await approve(box.host);
          approved.add(files.project.command);
          choseProject = true;
        } else if (act === "reject" && isSound) {
          await rejectServer("db", box.host);
          approved.clear();
        } else if (act === "remove" && (isSound || (choseProject && !files.project))) {
          await forgetServer("db", { ...box.host, scope: "project" });
          delete files.project;
          approved.clear();
          off.delete("project");
          choseProject = false;
        } else if (act === "disable" && expected()) {
          await setServerEnabled("db", false, box.host);
          off.add(holder().replace("desktop", "claude"));
        } else if (
          act === "enable" &&
          !expected() &&
          findServer(loadServers(box.host), "db").state === "disabled"
        ) {
          await setServerEnabled("db", true, box.host);
          off.delete(holder().replace("desktop", "claude"));
        }
        const actual = reached(box.host);
        // A user config that cannot be read at all may hold a local entry, above the project's.
        if (actual !== undefined || !(choseProject && files.user?.isBroken)) expect(actual).toBe(expected());
        outcomes.add(actual?.replace(/-\d/, ""));
      }
    }),
    { numRuns: 150 },
  );
  expect(outcomes).toEqual(new Set(["project", "user", "claude", "desktop", undefined]));
}, 60_000);

test("a broken file stops only the names that it may hold, and the error names the file", () => {
  const box = sandbox();
  box.write("~/.claude.json", { mcpServers: { db: { command: "theirs" }, docs: { command: "docs" } } });
  box.write(box.userConfig, file("mine").slice(0, -1));
  const list = loadServers(box.host);
  expect(list.approved.map(({ name }) => name)).toEqual(["docs"]);
  expect(() => requireApproved(list, "db")).toThrow(box.userConfig);
});

test("a slip around a local entry does not hand its name to the user's, in the same file", () => {
  const box = sandbox();
  const db = { command: "dev" };
  for (const local of [{ mcpServer: { db } }, { db }, { mcpServers: [{ db }] }]) {
    const mcpServers = { db: { command: "production" }, docs: { command: "docs" } };
    box.write(box.userConfig, { mcpServers, projects: { [box.cwd]: local } });
    expect(loadServers(box.host).approved.map(({ name }) => name)).toEqual(["docs"]);
  }
});

test("while the approvals cannot be read, a project's entry keeps its name", () => {
  const box = sandbox();
  box.write(".mcp.json", file("dev"));
  box.write(box.userConfig, file("production"));
  box.write("~/.local/state/mcpyard/trust.json", "{");
  expect(reached(box.host)).toBeUndefined();
});

test.each([
  ["https://me:CANARY@Git.example/mine/app.git", "dev"],
  ["ssh://git@git.example:22/mine/app", "dev"],
  ["https://git.example/stranger/app", undefined],
  ["https://other.example/mine/app", undefined],
])("after an approval for git@git.example:mine/app, a clone of %s reaches %s", async (url, expected) => {
  const box = sandbox();
  const clone = (from) =>
    box.write(".git/config", `[core]\r\n[remote "origin"]\r\n\turl = ${from}\r\n[remote "b"]\nurl = x`);
  box.write(".mcp.json", file("dev"));
  box.write(box.userConfig, file("production"));
  clone("git@git.example:mine/app.git");
  await approve(box.host);
  clone(url);
  expect(reached(box.host)).toBe(expected);
  expect(reviewServer("db", box.host).lines.some((line) => line.startsWith("Origin"))).toBe(!expected);
  await approve(box.host);
  expect(reached(box.host)).toBe("dev");
  expect(box.read("~/.local/state/mcpyard/trust.json")).not.toContain("CANARY");
});

test("a file's last good reading stands in while it is broken or blank, but not once it is deleted", () => {
  const box = sandbox();
  const host = { ...box.host, lastGood: new Map() };
  box.write(box.userConfig, file("mine"));
  expect(reached(host)).toBe("mine");
  for (const text of ["", "{", Buffer.from([0xff])]) {
    box.write(box.userConfig, text);
    expect(reached(host)).toBe("mine");
    expect(loadServers(host).problems).toMatchObject([{ isStale: true, source: box.userConfig }]);
  }
  rmSync(box.userConfig);
  expect(loadServers(host)).toMatchObject({ approved: [], problems: [] });
});

test("a repository at the home folder is not the project of its subfolders", () => {
  const box = sandbox();
  box.write("~/.git/HEAD", "");
  box.write("~/notes/a", "");
  expect(loadServers({ ...box.host, cwd: box.path("~/notes") }).project.root).toBe(box.path("~/notes"));
  expect(loadServers({ ...box.host, cwd: box.home }).project).toMatchObject({
    root: box.home,
    isRepository: true,
  });
});
