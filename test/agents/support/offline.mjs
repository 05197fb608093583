const FAKE_KEY = "not-a-real-key";

/** Points the three agents at the mock model and switches off their background traffic. Returns variables to add. */
export function configureAgents(box, port) {
  const url = `http://127.0.0.1:${port}`;
  box.write(
    "~/.codex/config.toml",
    `model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
  );
  const mock = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${url}/v1`, apiKey: FAKE_KEY },
    models: { "mock-model": {}, "other-model": {} },
  };
  box.write("~/.config/opencode/opencode.json", { model: "mock/mock-model", provider: { mock } });
  const switches = [
    ...["AUTOUPDATER", "TELEMETRY", "ERROR_REPORTING"].map((name) => `DISABLE_${name}`),
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    ...["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE"].map(
      (name) => `OPENCODE_DISABLE_${name}`,
    ),
  ];
  return {
    ...Object.fromEntries(switches.map((name) => [name, "1"])),
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: FAKE_KEY,
    CLAUDE_CODE_MAX_RETRIES: "0",
    // On a busy machine, Claude Code would begin its turn without its own servers.
    CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "60000",
    MCP_CONNECT_TIMEOUT_MS: "60000",
    // The mock model cannot search for tools.
    ENABLE_TOOL_SEARCH: "false",
    MOCK_API_KEY: FAKE_KEY,
  };
}
