import { createHash } from "node:crypto";
import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { sandbox } from "@mcpyard/testing";
import { connectClient } from "@mcpyard/testing/mcp-clients";
import { skillText } from "@mcpyard/testing/serving";
import { describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { createSkillsServer, parseRoot } from "./index.js";

/** Serves `files`, where a value `{ link }` is a symbolic link to that path of the sandbox. */
async function serve(files, options = {}) {
  const box = sandbox();
  for (const [name, content] of Object.entries(files)) {
    if (!Object.hasOwn(content, "link")) box.write(name, content);
    else {
      mkdirSync(box.path(`${name}/..`), { recursive: true });
      symlinkSync(box.path(content.link), box.path(name));
    }
  }
  const warnings = [];
  const logger = { debug() {}, warn: (line) => warnings.push(line) };
  const server = createSkillsServer({ ...box.host, logger, skillDirs: ["skills"], ...options });
  onTestFinished(() => server.close());
  const connected = await connectClient("SDK 2.x, 2026", server);
  async function use(tool, args) {
    const { content, structuredContent, isError } = await connected.call(tool, args);
    if (isError) throw new Error(content[0].text);
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    return structuredContent;
  }
  const list = await use("list_skills");
  return {
    ...connected,
    box,
    use,
    warnings,
    problems: list.problems.map(({ path, message }) => `${path.slice(box.cwd.length + 1)}: ${message}`),
    slugs: async (args) => (await use("list_skills", args)).skills.map(({ slug }) => slug),
    uris: async () =>
      (await connected.client.listResources({}, { cacheMode: "refresh" })).resources.map(({ uri }) => uri),
    ask: (method, params) => connected.client.request({ method, params }, z.looseObject({})),
  };
}

const skills = (...slugs) =>
  Object.fromEntries(slugs.map((path) => [`${path}/SKILL.md`, skillText(path.split("/").at(-1))]));

describe("finding skills", () => {
  test("at any depth, with the first root winning and ignore beating include", async () => {
    const files = skills(
      "one/a",
      "one/team/b",
      "one/team/drafts/c",
      "one/other",
      "two/a",
      "two/z",
      "one/.git/x",
      "two/node_modules/y",
    );
    const first = { dir: "one", include: ["a", "team/"], ignore: ["**/drafts"] };
    const { slugs, problems } = await serve(files, { skillDirs: [first, "two"] });
    expect(await slugs()).toEqual(["a", "team/b", "z"]);
    expect(problems).toEqual([expect.stringMatching(/^two\/a\/SKILL.md: hidden by .*one\/a\/SKILL.md$/)]);
  });

  test("beside the user config by default, under ~, or in a root that is itself a skill", async () => {
    const files = skills("~/.config/mcpyard/skills/a", "~/mine/b");
    expect(await (await serve(files, { skillDirs: undefined })).slugs()).toEqual(["a"]);
    expect(await (await serve(files, { skillDirs: ["~/mine/b"] })).slugs()).toEqual(["b"]);
  });

  test("one that cannot load is reported by path, and the rest are served", async () => {
    const many = Object.fromEntries(Array.from({ length: 512 }, (_, n) => [`skills/many/${n}.txt`, ""]));
    const { slugs, problems, warnings } = await serve({
      ...skills("skills/good", "skills/many"),
      ...many,
      "skills/open/SKILL.md": "---\nname: open\n",
      "skills/utf16/SKILL.md": Buffer.from(`\uFEFF${skillText("utf16")}`, "utf16le"),
      "skills/lower/skill.md": skillText("lower"),
    });
    expect(await slugs()).toEqual(["good"]);
    expect(problems).toEqual([
      "skills/lower/skill.md: must be named SKILL.md",
      "skills/many/SKILL.md: the skill is over the limit of 512 files or 16 MiB",
      'skills/open/SKILL.md: the front matter has no closing "---" line',
      "skills/utf16/SKILL.md: not UTF-8 text; save it as UTF-8",
    ]);
    expect(warnings).toHaveLength(4);
  });

  test("search ranks names over descriptions, and pages give each skill once", async () => {
    const bulk = Array.from({ length: 40 }, (_, n) => [
      `skills/s${n}/SKILL.md`,
      `---\ndescription: ${"long ".repeat(200)}\n---\n`,
    ]);
    const { use, slugs } = await serve({
      ...Object.fromEntries(bulk),
      "skills/about/SKILL.md": "---\ndescription: After a review\n---\n",
      "skills/codeReview/SKILL.md": "# Checks changes",
    });
    expect(await slugs({ query: "review" })).toEqual(["codeReview", "about"]);
    expect(await slugs({ query: "nothing" })).toEqual([]);
    const pages = [await use("list_skills")];
    while (pages.at(-1).nextCursor) pages.push(await use("list_skills", { cursor: pages.at(-1).nextCursor }));
    expect(pages.length).toBeGreaterThan(1);
    const all = pages.flatMap((page) => page.skills.map(({ slug }) => slug));
    expect([all.length, new Set(all).size]).toEqual([42, 42]);
    await expect(use("list_skills", { cursor: "junk" })).rejects.toThrow("Invalid cursor");
  });

  test.each(['{"dir":1}', '{"dir":"a","ignored":[]}', "{dir}", " "])("the root %j is refused", (text) => {
    expect(() => parseRoot(text)).toThrow("Not a valid folder");
  });
});

describe("reading", () => {
  const bundle = {
    "skills/a/SKILL.md": skillText(
      "a",
      "Body\n",
      "x-own: [1]\nreferences:\n  - 'notes/é #1.md'\n  - ../common/style.md\n",
    ),
    "skills/a/notes/é #1.md": "Notes",
    "skills/a/logo.png": Buffer.from([0x89, 0, 1]),
    "skills/common/style.md": "Style",
  };
  const NOTES = "skill://a/notes/%C3%A9%20%231.md";

  test("a skill, its references and its files", async () => {
    const { use, client } = await serve(bundle);
    const references = [
      { path: "notes/é #1.md", uri: NOTES, size: 5, mimeType: "text/markdown" },
      { path: "../common/style.md", uri: "skill://common/style.md", size: 5, mimeType: "text/markdown" },
    ];
    expect(await use("read_skill", { slug: "a" })).toMatchObject({
      uri: "skill://a/SKILL.md",
      body: "Body\n",
      metadata: { name: "a", "x-own": [1] },
      references,
      files: [{ uri: "skill://a/logo.png" }, { uri: NOTES }],
    });
    expect(await use("list_skill_references", { slug: "a" })).toEqual({ references });
    const read = await use("read_skill_references", { slug: "a", references: ["../common/style.md", NOTES] });
    expect(read.references.map(({ text }) => text)).toEqual(["Style", "Notes"]);
    const digest = `sha256:${createHash("sha256").update("Notes").digest("hex")}`;
    expect((await use("read_skill_files", { uris: [NOTES, "skill://a/logo.png"] })).files).toMatchObject([
      { uri: NOTES, size: 5, digest, text: "Notes" },
      { mimeType: "image/png", blob: "iQAB" },
    ]);
    expect((await client.readResource({ uri: NOTES })).contents[0].text).toBe("Notes");
    await expect(use("read_skill", { slug: "aa" })).rejects.toThrow('Did you mean "a"?');
    await expect(use("read_skill_references", { slug: "a", references: ["logo.png"] })).rejects.toThrow(
      "no declared",
    );
  });

  test("nothing hidden, and nothing outside the bundle, by any route", async () => {
    const declared = "references: [../../secret.txt, /etc/hostname, .env, leak.txt, ../out/secret.txt]\n";
    const { box, use, uris, client, problems } = await serve(
      {
        "secret.txt": "SECRET",
        "outside/secret.txt": "SECRET",
        "dotfiles/a/SKILL.md": skillText("a", "", declared),
        "dotfiles/a/.env": "SECRET",
        "dotfiles/a/node_modules/x.js": "SECRET",
        "dotfiles/a/own.txt": "own",
        "dotfiles/a/alias.txt": { link: "dotfiles/a/own.txt" },
        "dotfiles/a/env.txt": { link: "dotfiles/a/.env" },
        "dotfiles/a/leak.txt": { link: "secret.txt" },
        "dotfiles/a/loop": { link: "dotfiles" },
        "skills/a": { link: "dotfiles/a" },
        "skills/out": { link: "outside" },
        "skills/undeclared.md": "SECRET",
        "skills/b/SKILL.md": { link: "secret.txt" },
      },
      { skillDirs: [{ dir: "skills", watch: false }] },
    );
    expect(await uris()).toEqual(["skill://a/SKILL.md", "skill://a/alias.txt", "skill://a/own.txt"]);
    expect((await use("read_skill", { slug: "a" })).references).toEqual([]);
    expect(problems.join()).toMatch(/skills\/b\/SKILL.md: not served: it links out/);
    for (const path of [
      "a/.env",
      "a/leak.txt",
      "a/../undeclared.md",
      "a/%2e%2e/%2e%2e/secret.txt",
      "undeclared.md",
      "%",
    ]) {
      await expect(use("read_skill_files", { uris: [`skill://${path}`] })).rejects.toThrow("no skill file");
      await expect(client.readResource({ uri: `skill://${path}` })).rejects.toThrow("not found");
    }
    rmSync(box.path("dotfiles/a/own.txt"));
    symlinkSync(box.path("secret.txt"), box.path("dotfiles/a/own.txt"));
    await expect(use("read_skill_files", { uris: ["skill://a/own.txt"] })).rejects.toThrow(
      "has been replaced",
    );
  });

  test("a skill that the extension refuses is served by the tools and resources, with the reason", async () => {
    const { ask, slugs, uris, problems } = await serve({
      ...bundle,
      "skills/colon/SKILL.md": "---\nname: colon\ndescription: Review code: style\n---\n",
      "skills/other/SKILL.md": skillText("differs"),
      "skills/unnamed/SKILL.md": "---\ndescription: No name\n---\n",
      "skills/windows/SKILL.md": `\uFEFF${skillText("windows").replaceAll("\n", "\r\n")}`,
    });
    expect(await slugs()).toEqual(["a", "colon", "other", "unnamed", "windows"]);
    expect(await uris()).toContain("skill://other/SKILL.md");
    const listed = await ask("skills/list", {});
    expect(listed.skills.map(({ uri }) => uri)).toEqual(["skill://a/SKILL.md", "skill://windows/SKILL.md"]);
    expect(listed.skills[0].resources).toHaveLength(3);
    const left = problems.filter((problem) => problem.includes("left out of skills/list"));
    expect(left).toEqual(
      ["colon", "other.*must match", 'unnamed.*"name"'].map((text) => expect.stringMatching(text)),
    );
    const { resources } = await ask("resources/directory/read", { uri: "skill://a" });
    expect(resources.map(({ name }) => name)).toEqual(["SKILL.md", "logo.png", "notes"]);
  });

  test("each Markdown file of a prompt folder is a prompt, and arguments stay text", async () => {
    const { client } = await serve(
      {
        "prompts/plain.md": "Say $ARGUMENTS, not {{this}}",
        "prompts/git/fix.md":
          "---\ndescription: Fixes\narguments:\n  - { name: bug, required: true }\n  - how\n---\nFix {{bug}}{{how}}",
        "prompts/notes.txt": "",
      },
      { promptDirs: ["prompts"] },
    );
    expect((await client.listPrompts()).prompts).toMatchObject([
      { name: "git/fix", description: "Fixes" },
      { name: "plain" },
    ]);
    const text = async (name, args) =>
      (await client.getPrompt({ name, arguments: args })).messages[0].content.text;
    expect(await text("git/fix", { bug: "$& {{how}}" })).toBe("Fix $& {{how}}");
    expect(await text("plain", { arguments: "hi" })).toBe("Say hi, not {{this}}");
    await expect(text("git/fix", {})).rejects.toThrow('needs the argument "bug"');
  });
});

describe("changes", () => {
  const heard = (notifications) => [
    ...new Set(notifications.splice(0).map(({ method, params }) => params.uri ?? method.slice(14))),
  ];

  test("an edit updates that resource, and only membership changes the list", async () => {
    const { box, use, subscribe, notifications } = await serve(
      { ...skills("skills/a", "skills/b"), "prompts/p.md": "" },
      { promptDirs: ["prompts"] },
    );
    await subscribe(["skill://a/SKILL.md", "skill://b/SKILL.md"]);
    // As an editor saves: a new file, then a rename.
    renameSync(box.write("skills/a/.draft", skillText("a", "New")), box.path("skills/a/SKILL.md"));
    await expect.poll(async () => (await use("read_skill", { slug: "a" })).body).toBe("New");
    expect(heard(notifications)).toEqual(["skill://a/SKILL.md"]);

    box.write("skills/deep/c/SKILL.md", skillText("c"));
    await expect.poll(() => heard(notifications)).toContain("resources/list_changed");
    box.write("prompts/q.md", "");
    await expect.poll(() => heard(notifications)).toContain("prompts/list_changed");
  });

  test("a root that appears, is replaced, or is linked elsewhere is followed", async () => {
    const { box, slugs, warnings } = await serve(skills("other/linked"));
    expect(warnings).toEqual([expect.stringContaining("no such folder")]);
    box.write("skills/a/SKILL.md", skillText("a"));
    await expect.poll(slugs).toEqual(["a"]);
    for (const name of ["b", "c"]) {
      rmSync(box.path("skills"), { recursive: true });
      box.write(`skills/${name}/SKILL.md`, skillText(name));
      await expect.poll(slugs).toEqual([name]);
    }
    rmSync(box.path("skills"), { recursive: true });
    symlinkSync(box.path("other"), box.path("skills"));
    await expect.poll(slugs).toEqual(["linked"]);
  });

  test("an edit behind a linked skill folder is seen", async () => {
    const { box, use } = await serve({ ...skills("dotfiles/a"), "skills/a": { link: "dotfiles/a" } });
    box.write("dotfiles/a/SKILL.md", skillText("a", "New"));
    await expect.poll(async () => (await use("read_skill", { slug: "a" })).body).toBe("New");
  });

  test("an unwatched root is not cached by clients, and reload says what changed", async () => {
    const files = skills("skills/a", "skills/b", "skills/same");
    const { box, use, client } = await serve(files, { skillDirs: [{ dir: "skills", watch: false }] });
    expect((await client.readResource({ uri: "skill://a/SKILL.md" })).ttlMs).toBe(0);
    box.write("skills/a/SKILL.md", skillText("a", "A longer body"));
    renameSync(box.path("skills/b"), box.path("skills/c"));
    expect((await use("reload")).skills).toEqual({ added: ["c"], changed: ["a"], removed: ["b"] });
    expect((await use("reload")).skills).toEqual({ added: [], changed: [], removed: [] });
  });
});
