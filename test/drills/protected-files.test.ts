// The files that decide what runs outside a sandbox, when a confined server may write the folder around them.
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { dirname } from "node:path";
import { findProject } from "@mcpyard/config";
import { PLACEHOLDER_TIME } from "@mcpyard/core";
import { descendantsOf, relistPlaceholders } from "@mcpyard/core/process";
import { isRunning } from "@mcpyard/testing";
import { describe, expect, test } from "vitest";
import { canConfine, fileTools, userBox } from "./confined.mjs";

/** A real repository, with a filesystem server that may write these folders. */
async function repositoryBox(...write) {
  const box = userBox();
  const policy = { "*": { sandbox: { write } } };
  box.write(box.userConfig, { mcpServers: { fs: box.published("filesystem", box.root) }, policy });
  await box.git("init", "-q");
  await box.git("add", "-A");
  await box.git("commit", "-qm", "first");
  return box;
}

/** Resolves to a gateway, once its server runs. */
async function running(box) {
  const gateway = await box.gateway();
  expect(await gateway.call("fs__list_allowed_directories", {})).toContain(box.root);
  return { ...gateway, ...fileTools(gateway.call, "fs") };
}

describe.runIf(canConfine)("a confined server's blanks", () => {
  test("git never shows them, shows one as soon as it is real, and is left as it was after a kill", async () => {
    const box = await repositoryBox(".");
    const exclude = box.write(".git/info/exclude", "# mine\r\n*.log\n");
    chmodSync(exclude, 0o660);
    // The git folder then holds a blank too, and is locked for it.
    rmSync(box.path(".git/hooks"), { recursive: true });
    const { pid, call } = await running(box);
    expect([".mcp.json", "mcp-lock.json", ".claude"].filter(box.exists)).toHaveLength(3);
    await box.git("add", "-A");
    expect(await box.git("status", "--porcelain")).toBe("");
    box.write("mcp-lock.json", { version: 1, servers: {} });
    await expect.poll(() => box.git("status", "--porcelain")).toBe("?? mcp-lock.json\n");
    await call("fs__list_allowed_directories", {});
    process.kill(pid, "SIGKILL");
    await expect.poll(() => box.read(".git/info/exclude")).toBe("# mine\r\n*.log\n");
    expect(lstatSync(exclude).mode & 0o777).toBe(0o660);
    expect([".mcp.json", "mcp-lock.json", ".claude"].filter(box.exists)).toEqual(["mcp-lock.json"]);
  });

  test("a teammate's file can be checked out over one, in a linked worktree too", async () => {
    const box = await repositoryBox(".");
    box.write(".mcp.json", { mcpServers: { theirs: { command: "cat" } } });
    await box.git("add", "-A");
    await box.git("commit", "-qm", "second");
    await box.git("branch", "theirs");
    renameSync(box.cwd, box.path("../main"));
    mkdirSync(box.cwd);
    await box.git("-C", "../main", "worktree", "add", "-q", "--detach", box.cwd, "theirs~");
    await running(box);
    expect(box.exists(".mcp.json")).toBe(true);
    expect(await box.git("status", "--porcelain")).toBe("");
    await box.git("checkout", "-q", "theirs");
    expect(box.read(".mcp.json")).toContain("theirs");
  });

  test("one that a power cut has left is shown by the command that fills it", async () => {
    const box = userBox();
    await box.git("init", "-q");
    await box.git("add", "-A");
    const blanks = [".mcp.json", "a [b]/c*.json"].map((name) => box.write(name, { mcpServers: {} }));
    // Git refuses a repository of another user's.
    execFileSync("chown", ["-R", `${process.getuid()}`, box.root]);
    for (const blank of blanks) {
      utimesSync(blank, PLACEHOLDER_TIME, PLACEHOLDER_TIME);
      relistPlaceholders(dirname(blank), [blank]);
    }
    expect(await box.git("ls-files", "--others", "--exclude-standard")).toBe("");
    await box.ok("add", "-s", "project", "docs", "--", "cat");
    expect(await box.git("ls-files", "--others", "--exclude-standard")).toBe(".mcp.json\n");
  });

  test("a link that a server has left in the git folder is not followed", async () => {
    const box = await repositoryBox(".");
    rmSync(box.path(".git/info/exclude"));
    symlinkSync(box.path("~/diary.txt"), box.path(".git/info/exclude"));
    const { read } = await running(box);
    expect(await read(box.path(".git/info/exclude"))).toMatch(/^ERROR/);
    expect(box.read("~/diary.txt")).toBe("dear diary");
  });
});

describe.runIf(canConfine)("a confined server", () => {
  test.each([
    [".mcp.json", "conf/real.json", ""],
    ["mcp-lock.json", "conf/missing.json", ""],
    [".claude", "conf", "/settings.json"],
    [".git/hooks", "../conf", "/pre-commit"],
  ])("can neither replace %s nor write through it, when it is a link", async (link, target, within) => {
    const box = userBox();
    box.write("conf/real.json", { mcpServers: {} });
    box.write("src/a.txt", "");
    symlinkSync(target, box.path(link));
    const script = `rm ${link}; mv ${link} away; mv conf away; echo planted > ${link}${within}; echo ok > src/b.txt; echo ok > README.md`;
    const policy = { sh: { sandbox: { write: ["."] } } };
    box.write(box.userConfig, { mcpServers: { sh: { command: "sh", args: ["-c", script] } }, policy });
    await box.run("tools", "sh");
    expect([box.read("src/b.txt"), box.read("README.md")]).toEqual(["ok\n", "ok\n"]);
    expect(lstatSync(box.path(link)).isSymbolicLink()).toBe(true);
    await expect.poll(() => readdirSync(box.path("conf"))).toEqual(["real.json"]);
    expect(box.read("conf/real.json")).not.toContain("planted");
  });

  test("cannot write Claude's files, and runs on while Claude replaces them", async () => {
    const box = await repositoryBox("~", ".");
    const files = [
      "~/.claude.json",
      "~/.claude/settings.json",
      "~/.config/Claude/claude_desktop_config.json",
    ];
    files.push(".claude/settings.json", ".claude/settings.local.json");
    for (const file of files.slice(0, -1)) box.write(file, {});
    box.write(".claude/skills/a.md", "");
    const { write } = await running(box);
    for (const file of files) {
      renameSync(box.write(`${file}.draft`, { saved: true }, { mode: 0o666 }), box.path(file));
      await box.git("status");
      expect(await write(box.path(file)), file).toMatch(/^ERROR.*renamed directly in/s);
      expect(box.read(file)).toContain("saved");
    }
    for (const file of ["new.txt", ".claude/skills/b.md", "~/.config/new"])
      expect(await write(box.path(file)), file).not.toMatch(/^ERROR/);
  });

  test("gets no hook by a repository's link into the folder of hooks", async () => {
    const box = await repositoryBox(".");
    box.write(".git/hooks/more/hook", "mine");
    mkdirSync(box.path(".claude"));
    symlinkSync("../.git/hooks/none", box.path(".claude/settings.json"));
    expect(await (await running(box)).write(box.path(".git/hooks/more/hook"))).toMatch(/^ERROR/);
  });

  test("gets no hook by a repository's narrowing of its allowance", async () => {
    const box = await repositoryBox(".");
    box.write(".git/hooks/more/hook", "mine");
    box.write(".mcp.json", { mcpServers: {}, policy: { fs: { sandbox: { write: [".git/hooks/more"] } } } });
    expect(await (await running(box)).write(box.path(".git/hooks/more/hook"))).toMatch(/^ERROR/);
  });

  test("a server that may write the home folder can move no protected file away, and add no synced server", async () => {
    const box = userBox();
    box.write(box.userConfig, { mcpServers: { fs: box.published("filesystem", box.root) } });
    box.write("~/.claude.json", {});
    box.write(".git/hooks/pre-commit", "");
    await box.ok("sandbox", "fs", "--write", "~", "--write", ".");
    const { call } = await box.gateway();
    const move = (path) =>
      call("fs__move_file", { source: box.path(path), destination: box.path(`${path}2`) });
    for (const folder of ["~/.config", "~/.local", "~/.local/state", ".git"]) {
      expect(await move(folder), folder).toMatch(/^ERROR/);
      expect(box.exists(folder)).toBe(true);
    }
    expect(await fileTools(call, "fs").write(box.path("~/.claude.json"))).toMatch(/^ERROR/);
    expect(await fileTools(call, "fs").write(box.path("~/.config/new"))).not.toMatch(/^ERROR/);
    expect(box.read("~/.config/new")).toBe("written");
  });

  test("a protected file that is replaced from outside stays protected", async () => {
    const box = userBox();
    box.write(box.userConfig, { mcpServers: { fs: box.published("filesystem", box.root) } });
    box.write(".git/config", "old");
    await box.ok("sandbox", "fs", "--write", ".");
    const { call, pid } = await box.gateway();
    const { write } = fileTools(call, "fs");
    expect(await write(box.path("new.txt"))).not.toMatch(/^ERROR/);
    const before = descendantsOf(pid);
    renameSync(box.write(".git/config.lock", "saved"), box.path(".git/config"));
    await expect.poll(() => before.every(isRunning)).toBe(false);
    expect(await write(box.path("new.txt"))).toMatch(/^ERROR/);
    expect(await write(box.path("new.txt"))).not.toMatch(/^ERROR/);
    expect(await write(box.path(".git/config"))).toMatch(/^ERROR/);
    expect(box.read(".git/config")).toBe("saved");
  });

  test.each([true, false])(
    "protected files that are missing cannot be made, until the last sandbox ends (git: %s)",
    async (hasGit) => {
      const box = userBox();
      if (!hasGit) rmSync(box.path(".git"), { recursive: true });
      box.write(box.userConfig, { mcpServers: { fs: box.published("filesystem", box.root) } });
      await box.ok("sandbox", "fs", "--write", "~", "--write", ".");
      const listing = () =>
        [box.cwd, box.home, box.path("~/.config")].flatMap((folder) => readdirSync(folder));
      await box.ok("tools", "fs");
      const blanks = [".mcp.json", "mcp-lock.json", "~/.claude.json", "~/.config/Claude"];
      blanks.push(...(hasGit ? [".git/config", ".git/hooks"] : [".git"]));
      await expect.poll(() => blanks.filter(box.exists)).toEqual([]);
      const before = listing();
      const [first, second] = [await box.gateway(), await box.gateway()];
      for (const { call } of [first, second]) await call("fs__list_allowed_directories", {});
      const others = descendantsOf(first.pid);
      process.kill(first.pid, "SIGKILL");
      await expect.poll(() => others.filter(isRunning)).toEqual([]);
      const { write } = fileTools(second.call, "fs");
      const desktop = "~/.config/Claude/claude_desktop_config.json";
      for (const name of [
        ".mcp.json",
        "mcp-lock.json",
        ".git/config",
        ".git/hooks/pre-commit",
        "~/.claude.json",
        desktop,
      ]) {
        await second.call("fs__create_directory", { path: dirname(box.path(name)) });
        expect(await write(box.path(name)), name).toMatch(/^ERROR/);
      }
      expect(await write(box.path("new.txt"))).not.toMatch(/^ERROR/);
      expect(findProject(box.cwd, box.home).isRepository).toBe(hasGit);
      expect(await box.run("pin", "--check")).toMatchObject({ code: 0 });
      expect(await box.run("list")).toMatchObject({ code: 0, stderr: "" });
      await box.ok("add", "-s", "project", "docs", "--", "cat");
      process.kill(second.pid, "SIGTERM");
      await expect.poll(() => listing().sort()).toEqual([...before, "new.txt", ".mcp.json"].sort());
      expect(box.read(".mcp.json")).toContain("docs");
    },
  );
});
