// Generated skills, and the servers that are compared on them.
import { fileURLToPath } from "node:url";
import { installTools } from "@mcpyard/testing/install-tools";
import { startProcess } from "@mcpyard/testing/sandbox";
import { announcedUrl, onStdio, skillText } from "@mcpyard/testing/serving";

export const MARKER = "End of the skill.";

const STEP = 'Read the "notes" first, then check each file against the list and report what differs.\n';

/** Writes `count` skills of 2 kB, and returns their `folder` and `slugs`. The first has a reference. */
export function writeSkills(box, count) {
  const slugs = Array.from({ length: count }, (_, index) => `skill-${index}`);
  const body = `${STEP.repeat(23)}${MARKER}\n`;
  for (const slug of slugs) {
    box.write(
      `${count}/${slug}/SKILL.md`,
      skillText(slug, body, slug === "skill-0" ? "references: notes.md\n" : ""),
    );
  }
  box.write(`${count}/skill-0/notes.md`, body);
  return { folder: box.path(`${count}`), slugs };
}

/** How to start `mcpyard`, `tmcp`, `sdk` or `hono`, as `{ command, args, cwd, env }`. */
export function launch(box, name, transport, folder) {
  const http = transport === "http" ? ["--transport", "http", "--listen", "127.0.0.1:0"] : [];
  const ours = onStdio(box, ["skills", "--skill-dir", folder, ...http]);
  if (name === "mcpyard") return ours;
  const tmcp = installTools("tmcp", {
    tmcp: "1.20.1",
    "@tmcp/transport-http": "0.9.1",
    "@tmcp/transport-stdio": "0.5.0",
    "@tmcp/adapter-valibot": "0.1.7",
    valibot: "1.6.0",
  });
  const peer = fileURLToPath(new URL("../peers/skills.mjs", import.meta.url));
  return { ...ours, args: [peer, name, transport, folder, tmcp] };
}

/** Runs `work` with `{ name: { url, child } }` of the named servers on HTTP, and then ends them. */
export async function withHttpServers(box, names, folder, work) {
  const started = names.map((name) => {
    const { command, args, ...options } = launch(box, name, "http", folder);
    return startProcess(command, args, options);
  });
  try {
    const urls = await Promise.all(started.map(announcedUrl));
    return await work(Object.fromEntries(names.map((name, at) => [name, { ...started[at], url: urls[at] }])));
  } finally {
    for (const { child } of started) child.kill("SIGKILL");
  }
}
