import { rmSync } from "node:fs";
import { definitionReferences, loadConfig, parseEntry, resolveServer } from "@mcpyard/config";
import { CLIENTS, clientServerName } from "@mcpyard/config/clients";
import { sandbox } from "@mcpyard/testing";
import { loadServers } from "@mcpyard/trust";
import fc from "fast-check";
import { expect, test } from "vitest";
import { exportToFiles, importServers } from "./index.js";

const env = { A: "one", B_2: "two" };
const joined = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 3 }).map((parts) => parts.join(""));
const AWKWARD = ["a", "/b c", '"', "'", "\\", "é😀", "#", "=", "[x]", "}", "%d"];
const VARIABLES = ["${A}", "${env:B_2}", "${A:-x}", "${UNSET:-y}", "${userHome}", "${workspaceFolder}"];
const LOOKALIKES = ["$A ", "$${A}", "{env:A}", "{file:x}", "$${input:x}", "\n"];
const tools = fc.uniqueArray(fc.constantFrom("read", "write_file"), { minLength: 1 });

/** With any other filter, a client gets a bridge, which is not imported. */
const FILTERS = {
  codex: { includeTools: tools, excludeTools: tools },
  gemini: { includeTools: tools, excludeTools: tools },
  windsurf: { excludeTools: tools },
};

function entries(text, extras) {
  const map = (...keys) => fc.dictionary(fc.constantFrom(...keys), text, { noNullPrototype: true });
  const stdio = {
    command: fc.constantFrom("runner", "/opt/my app/x"),
    args: fc.array(text, { maxLength: 3 }),
    env: map("A", "MODE", "a.b"),
  };
  const remote = {
    type: fc.constantFrom("http", ...(extras ? ["sse"] : [])),
    url: fc.constantFrom("https://a.test/mcp", "http://localhost:1/x?y=1"),
    headers: map("Authorization", "X-Team").filter((headers) => !JSON.stringify(headers).match(/\\n|😀/)),
  };
  const shared = extras && {
    timeout: fc.integer({ min: 1000, max: 1e7 }),
    alwaysLoad: fc.boolean(),
    ...extras,
  };
  const oauth = fc.record(
    { clientId: fc.constant("id"), scopes: fc.constant("a b"), callbackPort: fc.constant(8123) },
    { requiredKeys: ["clientId"] },
  );
  const entry = fc.oneof(
    fc.record(
      { ...stdio, ...shared, ...(extras && { cwd: fc.constantFrom("/srv/a b", "~/x") }) },
      { requiredKeys: ["command"] },
    ),
    fc.record(
      { ...remote, ...shared, ...(extras && { oauth, headersHelper: fc.constant("sign --json") }) },
      { requiredKeys: ["type", "url"] },
    ),
  );
  return fc.dictionary(fc.constantFrom("a", "my-files", "Corp 2.0", "x_y"), entry, {
    minKeys: 1,
    noNullPrototype: true,
  });
}

/** Exports to the client's file, empties our config, and imports. */
async function roundTrip(box, client, mcpServers) {
  // With no PATH, none is carried to a desktop application.
  const host = { ...box.host, env: { ...box.env, ...env, PATH: "" } };
  rmSync(box.home, { recursive: true });
  box.write(box.userConfig, { mcpSyncFromClaude: false, mcpServers });
  const exported = await exportToFiles(client, loadServers(host).approved, host);
  box.write(box.userConfig, { mcpSyncFromClaude: false });
  const { servers } = await importServers(client, host);
  // A bridge leads to our entry, so it does not come back.
  const isBridged = (name) =>
    exported.some(
      (one) => clientServerName(client, one.name) === name && /gets a bridge/.test(one.losses.at(-1)?.reason),
    );
  const imported = { servers: servers.filter(({ name }) => !isBridged(name)) };
  expect(imported.servers.flatMap(({ losses }) => losses)).toEqual([]);
  const back = new Map(loadConfig(host).entries.map(({ name, definition }) => [name, definition]));
  /** What would run, as values by path. */
  async function meaning(definition) {
    // Codex asks for a variable of its own for a value that is put together.
    const asked = definitionReferences(definition).flatMap(({ name }) =>
      /(_AUTHORIZATION|_X_TEAM|MODE)$/.test(name) ? [[name, "?"]] : [],
    );
    const server = { name: "", scope: "user", definition, folder: box.cwd, projectRoot: box.cwd };
    const {
      definition: { typeInferred, ...resolved },
      cwd,
    } = await resolveServer(server, { ...host, env: { ...Object.fromEntries(asked), ...host.env } });
    return { ...resolved, cwd };
  }
  expect(exported).toHaveLength(Object.keys(mcpServers).length);
  return Promise.all(
    exported.map(async ({ name, result, losses }) => {
      const returned = back.get(clientServerName(client, name));
      expect(returned === undefined).toBe(result === "skipped" || isBridged(clientServerName(client, name)));
      return {
        losses,
        before: await meaning(parseEntry(mcpServers[name]).definition),
        after: returned && (await meaning(returned)),
        isGuess: returned?.typeInferred,
      };
    }),
  );
}

test.each(CLIENTS)("%s: plain servers all come back the same", async (client) => {
  const box = sandbox();
  await fc.assert(
    fc.asyncProperty(entries(joined(...AWKWARD)), async (servers) => {
      for (const { before, after } of await roundTrip(box, client, servers)) expect(after).toEqual(before);
    }),
    { numRuns: 10 },
  );
});

test.each(CLIENTS)("%s: any server comes back the same, but for what the export reported", async (client) => {
  const box = sandbox();
  const text = fc.oneof(
    { arbitrary: joined(...AWKWARD, ...VARIABLES), weight: 6 },
    { arbitrary: joined(...LOOKALIKES, "a"), weight: 1 },
  );
  let compared = 0;
  await fc.assert(
    fc.asyncProperty(entries(text, FILTERS[client] ?? {}), async (servers) => {
      for (const { before, after, losses, isGuess } of await roundTrip(box, client, servers)) {
        if (!after) {
          expect(losses).not.toEqual([]);
          continue;
        }
        // A client that finds the transport by itself gives back an entry that does so too.
        if (isGuess) after.type = before.type;
        for (const { path } of losses.filter(({ path }) => path !== "" && path !== "type")) {
          const [, key, inner] = /^([^.]+)\.?(.*)$/.exec(path);
          for (const side of [before, after]) {
            if (inner && side[key]) delete side[key][inner];
            if (!inner || (key === "oauth" && Object.keys(side.oauth ?? {}).length === 0)) delete side[key];
          }
        }
        expect(after).toEqual(before);
        compared++;
      }
    }),
    { numRuns: 40 },
  );
  expect(compared).toBeGreaterThan(15);
});
