import { chmodSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { CLIENTS } from "@mcpyard/config/clients";
import { sandbox } from "@mcpyard/testing";
import { approveServer, loadServers } from "@mcpyard/trust";
import { describe, expect, test } from "vitest";
import { exportText, exportToFiles } from "./index.js";

function setUp(mcpServers, box = sandbox()) {
  box.write(box.userConfig, { mcpSyncFromClaude: false, mcpServers });
  const host = { ...box.host, env: { ...box.env, TOKEN: "marker-expanded" } };
  return {
    box,
    text: (client, options) => exportText(client, loadServers(host).approved, { ...host, ...options }),
    write: (client, options) => exportToFiles(client, loadServers(host).approved, { ...host, ...options }),
    json: (file) => JSON.parse(box.read(file)),
  };
}
const results = (outcomes) => outcomes.map(({ result }) => result);

test("only an approved server can be exported", async () => {
  const { box } = setUp({ a: { command: "a" } });
  const forged = { ...loadServers(box.host).approved[0] };
  expect(() => exportText("cursor", [forged], box.host)).toThrow(
    expect.objectContaining({ code: "NOT_APPROVED" }),
  );
  await expect(exportToFiles("cursor", [forged], box.host)).rejects.toMatchObject({ code: "NOT_APPROVED" });
});

test("a client that strips its servers' environment is told to pass on what a server inherits", () => {
  const { box, text } = setUp({
    named: { command: "a", inheritEnv: ["SET_TOKEN", "UNSET_TOKEN"] },
    glob: { command: "b", inheritEnv: ["AWS_*"] },
  });
  const env = { ...box.env, SET_TOKEN: "marker-1", AWS_PROFILE: "marker-2", OTHER_TOKEN: "marker-3" };
  const codex = text("codex", { env });
  expect(codex.text.match(/env_vars.*/g)).toEqual([
    'env_vars = ["SET_TOKEN", "UNSET_TOKEN"]',
    'env_vars = ["AWS_PROFILE"]',
  ]);
  expect(JSON.stringify(codex)).not.toContain("marker");
  expect(JSON.parse(text("gemini", { env }).text).mcpServers.named.env).toEqual({
    SET_TOKEN: "${SET_TOKEN}",
  });
});

describe("secrets", () => {
  const secretive = {
    env: { command: "a", env: { API_KEY: "marker-1", OTHER: "ghp_marker2abcdefgh", MODE: "plain" } },
    args: { command: "a", args: ["--token", "marker-3", "--password=marker-4"] },
    fallback: { command: "a", env: { API_KEY: "${UNSET:-marker-5}" } },
    url: { url: "https://u:marker-6@a.test/mcp?api_key=marker-7" },
    header: { url: "https://a.test", headers: { Authorization: "Bearer marker-8" } },
    oauth: { url: "https://a.test", oauth: { clientId: "id", clientSecret: "marker-9" } },
    helper: { url: "https://a.test", headersHelper: "sign --token marker-10" },
    reference: { command: "a", env: { TOKEN: "${TOKEN}" } },
  };

  test.each(CLIENTS)("none is printed for %s, and the other values are", (client) => {
    const exported = setUp(secretive).text(client);
    expect(JSON.stringify(exported)).not.toContain("marker");
    expect(exported.text).toContain("plain");
  });

  test("a printed one becomes a variable, so that the text works as it is", () => {
    const { mcpServers } = JSON.parse(setUp(secretive).text("cursor").text);
    expect(mcpServers.env.env).toEqual({
      API_KEY: "${env:ENV_API_KEY}",
      OTHER: "${env:ENV_OTHER}",
      MODE: "plain",
    });
    expect(mcpServers.header.headers).toEqual({ Authorization: "Bearer ${env:HEADER_AUTHORIZATION}" });
  });

  test.each(CLIENTS)(
    "a private file of %s gets the literal ones, and never a variable's value",
    async (client) => {
      const { box, write } = setUp(secretive);
      const [{ file }] = await write(client);
      expect(box.read(file)).toContain("marker-1");
      expect(box.read(file)).not.toContain("marker-expanded");
      expect(statSync(file).mode & 0o777).toBe(0o600);
    },
  );

  test.each(["claude", "cursor", "codex", "opencode"])("a project file of %s gets none", async (client) => {
    const { box, write } = setUp(secretive);
    const [{ file }] = await write(client, { scope: "project" });
    expect(box.read(file)).not.toMatch(/marker|\*\*\*/);
  });

  test("nor does a file that other users can read", async () => {
    const { box, write } = setUp(secretive);
    box.write("~/.cursor/mcp.json", "{}");
    for (const path of [box.root, "~", "~/.cursor", "~/.cursor/mcp.json"]) chmodSync(box.path(path), 0o755);
    await write("cursor");
    expect(box.read("~/.cursor/mcp.json")).not.toContain("marker");
  });
});

describe("writing", () => {
  test("keeps all else in a JSON file", async () => {
    const { box, write } = setUp({ a: { command: "a" } });
    const head = '{\r\n\t// mine\r\n\t"inputs": [1.10],\r\n\t"servers": {\r\n\t\t"b": { "command": "b" }';
    box.write("~/.config/Code/User/mcp.json", `${head}\r\n\t}\r\n}`);
    await write("vscode");
    expect(box.read("~/.config/Code/User/mcp.json")).toBe(
      `${head},\r\n\t\t"a": {\r\n\t\t\t"type": "stdio",\r\n\t\t\t"command": "a"\r\n\t\t}\r\n\t}\r\n}`,
    );
  });

  test("keeps all else in a TOML file, and the client's own settings of a replaced server", async () => {
    const { box, write } = setUp({ a: { command: "new" }, c: { command: "c" } });
    const [head, tail] = ["# top\nbig = 9007199254740993\n\n", "\n# about b\n[mcp_servers.b]\ncommand='b'"];
    const old =
      '[mcp_servers."a"]\ncommand = "old"\nstartup_timeout_sec = 30\n[mcp_servers.a.env]\nX = "1"\n';
    box.write("~/.codex/config.toml", head + old + tail);
    await write("codex", { force: true });
    expect(box.read("~/.codex/config.toml")).toBe(
      `${head}[mcp_servers.a]\ncommand = "new"\nstartup_timeout_sec = 30\n${tail}\n\n[mcp_servers.c]\ncommand = "c"\n`,
    );
  });

  test("replaces an inline TOML table in place, and keeps the comments that end replaced lines", async () => {
    const { box, write } = setUp({ a: { command: "new" }, b: { command: "new" } });
    const file = (a, b) =>
      `[mcp_servers]\na = { command = "${a}" } # one\nc.command = "c"\n[mcp_servers.b]\n${b}\n`;
    box.write("~/.codex/config.toml", file("#old", 'command = "#old" # two'));
    await write("codex", { force: true });
    expect(box.read("~/.codex/config.toml")).toBe(file("new", 'command = "new"\n# two'));
  });

  test.each([
    ["codex", "~/.codex/config.toml", 'mcp_servers = { b = { command = "b" } }'],
    ["codex", "~/.codex/config.toml", "x = "],
    ["cursor", "~/.cursor/mcp.json", '{"mcpServers": {'],
    ["cursor", "~/.cursor/mcp.json", '{"mcpServers": "x"}'],
  ])("leaves a file of %s that it cannot edit safely: %s %s", async (client, file, content) => {
    const { box, write } = setUp({ a: { command: "a" } });
    box.write(file, content);
    await expect(write(client)).rejects.toMatchObject({ code: expect.stringMatching(/^CONFIG_/) });
    expect(box.read(file)).toBe(content);
  });

  test("updates what it wrote before, but not what the user wrote or changed", async () => {
    const { box, write, json } = setUp({ a: { command: "1" }, b: { command: "1" } });
    box.write("~/.cursor/mcp.json", { mcpServers: { b: { command: "theirs" } } });
    expect(results(await write("cursor"))).toEqual(["added", "skipped"]);
    expect(results(await write("cursor"))).toEqual(["unchanged", "skipped"]);
    setUp({ a: { command: "2" } }, box);
    expect(results(await write("cursor"))).toEqual(["replaced"]);
    expect(json("~/.cursor/mcp.json").mcpServers).toEqual({ a: { command: "2" }, b: { command: "theirs" } });
    box.write("~/.cursor/mcp.json", { mcpServers: { a: { command: "edited" } } });
    expect(results(await write("cursor"))).toEqual(["skipped"]);
  });

  test("does not follow a repository's link out of it", async () => {
    const { box, write } = setUp({ a: { command: "a" } });
    mkdirSync(box.path("~/elsewhere"));
    symlinkSync(box.path("~/elsewhere"), box.path(".cursor"));
    await expect(write("cursor", { scope: "project" })).rejects.toMatchObject({
      code: "LINK_LEAVES_PROJECT",
    });
  });

  test("two servers never share a name", () => {
    const { text } = setUp({ "a b": { command: "1" }, "a-b": { command: "2" } });
    expect(text("codex").text).toBe('[mcp_servers.a-b]\ncommand = "2"\n');
  });
});

describe("a project's servers", () => {
  async function withProject() {
    const setting = setUp({});
    const { box } = setting;
    box.write("server.js", "");
    box.write(".mcp.json", {
      mcpServers: { shared: { command: "node", args: ["server.js"] }, unseen: { command: "x" } },
    });
    box.write(box.userConfig, {
      projects: { [box.cwd]: { mcpServers: { own: { command: "x", args: ["${workspaceFolder}"] } } } },
    });
    await approveServer("shared", loadServers(box.host).statuses[1].entry.digest(), box.host);
    return setting;
  }

  test("go to the client's project file, and local ones stay out of the repository", async () => {
    const { box, write, json } = await withProject();
    await write("cursor");
    expect(json(".cursor/mcp.json").mcpServers).toEqual({ shared: { command: "node", args: ["server.js"] } });
    expect(json("~/.cursor/mcp.json").mcpServers).toEqual({ own: { command: "x", args: [box.cwd] } });
  });

  test("are where Claude Code keeps its own", async () => {
    const { box, write, json } = await withProject();
    const before = box.read(".mcp.json");
    expect(results(await write("claude"))).toEqual(["added", "unchanged"]);
    expect(Object.keys(json("~/.claude.json").projects[box.cwd].mcpServers)).toEqual(["own"]);
    expect(box.read(".mcp.json")).toBe(before);
  });

  test("stay tied to their folder in a file for all projects", async () => {
    const { box, text } = await withProject();
    expect(JSON.parse(text("gemini").text).mcpServers.shared.cwd).toBe(box.cwd);
    expect(JSON.parse(text("windsurf").text).mcpServers.shared.args).toContain(box.cwd);
  });
});

test("the gateway is one entry, which Codex passes the servers' variables to", () => {
  const { text } = setUp({ a: { command: "a", args: ["${TOKEN}"] } });
  const gateway = ["/bin/node", "/opt/mcpyard.cjs"];
  expect(JSON.parse(text("cursor", { gateway }).text)).toEqual({
    mcpServers: {
      yard: {
        command: "/bin/node",
        args: ["/opt/mcpyard.cjs", "gateway"],
        env: { PATH: expect.any(String) },
      },
    },
  });
  expect(JSON.parse(text("cursor", { gateway, scope: "project" }).text).mcpServers.yard.command).toBe(
    "mcpyard",
  );
  expect(text("codex", { gateway }).text).toMatch(/env_vars = \["XDG_CONFIG_HOME".*"TOKEN"\]/);
});

test.each(["codex", "gemini"])(
  "%s is told to pass a bridge the secrets that its server inherits",
  (client) => {
    const { box, text } = setUp({});
    box.write(box.userConfig, {
      mcpServers: { shop: { command: "shop", inheritEnv: ["AWS_*"] } },
      policy: { shop: { inheritEnv: ["GH_TOKEN"], tools: { drop: "deny" } } },
    });
    const passed = ["AWS_SECRET_KEY", "GH_TOKEN", "SHOP_KEY"];
    const env = {
      ...box.env,
      ...Object.fromEntries([...passed, "OTHER_TOKEN"].map((name) => [name, "marker"])),
    };
    for (const gateway of [undefined, ["mcpyard"]]) {
      const written = text(client, { env, gateway }).text;
      for (const name of passed) expect(written).toContain(name);
      expect(written).not.toMatch(/OTHER_TOKEN|marker/);
    }
  },
);

test("the gateway that Claude Code was given does not travel on as a server", async () => {
  const { box, text, write } = setUp({});
  box.write(box.userConfig, {});
  await write("claude", { gateway: ["mcpyard"] });
  expect(loadServers(box.host).approved).toHaveLength(1);
  expect(text("cursor").servers).toEqual([]);
});
