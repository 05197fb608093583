import fc from "fast-check";
import { expect, test } from "vitest";
import {
  createRedactor,
  isSecretVariable,
  literalSecrets,
  maskDefinition,
  maskText,
  possibleSecrets,
} from "./index.js";

const args = (...words) => ({ args: words });

/** Every place where a secret is certainly one. */
const PLACES = [
  (s) => ({ env: { API_KEY: s } }),
  (s) => ({ env: { githubToken: s } }),
  (s) => ({ env: { API_KEY: `\${OTHER:-${s}}` } }),
  (s) => args("--password", `\`${s}`),
  (s) => ({ env: { PGPASSWORD: s } }),
  (s) => ({ env: { TOKEN: `\${TOKEN:-${s}}` } }),
  (s) => ({ env: { DATABASE_URI: `postgresql://u:${s}@db.invalid/x` } }),
  (s) => ({ env: { CONNECTION: `Server=h;Password=${s};Pooling=true` } }),
  (s) => ({ headers: { Authorization: `Bearer ${s}` } }),
  (s) => ({ headers: { "X-Api-Key": s } }),
  (s) => ({ url: `https://u:${s}@h.invalid/mcp` }),
  (s) => ({ url: `https://h.invalid/mcp?a=1&api_key=${s}` }),
  (s) => ({ url: `\${BASE}/mcp?token=${s}` }),
  (s) => ({ headersHelper: `curl -H "Authorization: Bearer ${s}" https://h.invalid` }),
  (s) => ({ headersHelper: `echo '{"X-Api-Key":"${s}"}'` }),
  (s) => ({ oauth: { clientSecret: s } }),
  (s) => ({ unknown: { deep: [{ password: s }] } }),
  (s) => args("--api-key", s),
  (s) => args("-k", s),
  (s) => ({ env: { SMTP_PASSCODE: s } }),
  (s) => ({ url: `https://h.invalid/token/${s}1/mcp` }),
  (s) => args(`--access-token=${s}`),
  (s) => args("-e", `SLACK_BOT_TOKEN=${s}`),
  (s) => args("--header", `Authorization:Bearer ${s}`),
  (s) => args("-u", `me:${s}`),
  (s) => args(`redis://:${s}@h.invalid:6379`),
  (s) => args(`mysql://u:x/y#${s}@h.invalid/d`),
  (s) => args("--config", `{"apiKey":"${s}"}`),
  (s) => args("-c", `run --password ${s} --verbose`),
  (s) => args("--headers", "X-Api-Key", s),
  (s) => args(`--header=X-Api-Key: ${s}`),
  (s) => args("--secretkey", s),
  (s) => args("--mnemonic", `word ${s}`),
  (s) => args(`--user=me:${s}`),
  (s) => args(`/token:${s}`),
  (s) => args(`u:${s}@tcp(h.invalid:3306)/d`),
  (s) => args(`jdbc:oracle:thin:u/${s}@h.invalid:1521/d`),
  (s) => args(`postgres://u:it's ${s}@h.invalid/d`),
  (s) => args(`postgres://u:1/p@${s}@h.invalid/d`),
  (s) => args("-c", `run --password  a,${s}`),
  (s) => args("--config", `{\n"password" :\n  "it's ${s}"}`),
  (s) => args(`https://h.invalid/services/T01/B02/${s}`),
  (s) => ({ url: `https://h.invalid/key=${s}` }),
  (s) => ({ headersHelper: `curl -u me:${s} https://h.invalid` }),
  (s) => ({ env: { SIGNER: `-----BEGIN PRIVATE KEY-----\nA${s}\n-----END PRIVATE KEY-----` } }),
  (s) => ({ env: { OPENAI_KEY_PROD: s } }),
  (s) => args(`ghp_${s}${s}`),
];

const secret = fc.stringMatching(/^Q[A-Za-z0-9_-]{7,30}$/);

test("a secret in any place is masked, found, and redacted from a log", () => {
  fc.assert(
    fc.property(secret, (value) => {
      for (const place of PLACES) {
        const entry = place(value);
        expect(JSON.stringify(maskDefinition(entry))).not.toContain(value);
        expect(literalSecrets(entry), JSON.stringify(entry)).toHaveLength(1);
        expect(createRedactor(entry).redact(`failed: ${JSON.stringify(entry)}`)).not.toContain(value);
      }
    }),
    { numRuns: 40 },
  );
});

test.each([
  [{ env: { MODE: "production", MAX_TOKENS: "128000" } }, { env: { MODE: "***", MAX_TOKENS: "***" } }],
  [
    { env: { GOOGLE_APPLICATION_CREDENTIALS: "./keys/sa.json" } },
    { env: { GOOGLE_APPLICATION_CREDENTIALS: "***" } },
  ],
  [{ headers: { "X-Toolsets": "repos,issues" } }, { headers: { "X-Toolsets": "***" } }],
  [{ url: "https://h.invalid/mcp?project=one" }, { url: "https://h.invalid/mcp?project=***" }],
  [
    { url: "https://h.invalid/tenants/Zk3jA9xQ2mB7cD1eF5gH8i/mcp" },
    { url: "https://h.invalid/tenants/***/mcp" },
  ],
  [{ env: { NOTION_PAGE_ID: "Zk3jA9xQ2mB7cD1eF5gH8i" } }, { env: { NOTION_PAGE_ID: "***" } }],
  [args("--project-ref", "Zk3jA9xQ2mB7cD1eF5gH8i"), args("--project-ref", "***")],
  [args("-e", "MODE=fast"), args("-e", "MODE=***")],
])("%j is masked, yet may be checked in", (entry, masked) => {
  expect(maskDefinition(entry)).toEqual(masked);
  expect(literalSecrets(entry)).toEqual([]);
});

test.each([
  { env: { TOKEN: "${TOKEN}", DIR: "${DIR:-${HOME}/x}", EMPTY: "" } },
  { headers: { Authorization: "Bearer ${env:TOKEN}", Other: "ApiKey ${KEY:-}" } },
  { url: "https://${USER}:${PASS}@h.invalid:${PORT}/mcp?key=${KEY}" },
  { headersHelper: "vault read -field=hdrs secret/mcp", oauth: { clientId: "0oa1b2c3d4e5f6g7h8i9j0k1" } },
  { headersHelper: 'curl -H "Authorization: Bearer $TOKEN" --token $(cat file) https://h.invalid' },
  args(
    "-y",
    "@scope/server-github@1.2.3",
    "/tmp/some-folder",
    "--token-file",
    "/run/token",
    "--api-key=${KEY}",
  ),
  args(
    "run",
    "-e",
    "GITHUB_TOKEN",
    "--no-auth",
    "image",
    "git+ssh://git@h.invalid/x.git",
    "http://h.invalid:80/@me",
  ),
])("%j shows as written", (entry) => {
  expect(maskDefinition(entry)).toEqual(entry);
  expect(literalSecrets(entry)).toEqual([]);
});

const variable = (pair) => ({ env: Object.fromEntries([pair.split("=")]) });

test.each([
  args("--auth", "interactive", "--credentials", "config/sa.json", "--key", "C:\\keys\\a.pem"),
  args("--project-key", "DOCS", "--token-budget", "20000", "--require-auth", "server.js"),
  args("run", "--user", "node:node", "-v", "drive-credentials:/creds", "mcp-auth:1.2.3"),
  args("--from", "mcp-auth==1.2.0", "sk-learn-server", "hf_server_main.py", "secret_scanner.py"),
  args("-c", 'TOKEN="$(gh auth token)" run --key $key --password "${PASS:?}"'),
  args("--token", "%API_TOKEN%"),
  args("postgresql://postgres:postgres@localhost:5432/app"),
  ...[
    "JIRA_PROJECT_KEY=DOCS",
    "GOOGLE_APPLICATION_CREDENTIALS=service-account.json",
    "AZURE_TOKEN_CREDENTIALS=AzureCliCredential",
    "GITHUB_TOKEN=op://vault/item/token",
    "TOKEN_STORAGE=keychain",
    "API_KEY_HEADER=X-API-Key",
    "DSN=postgres://${USER}:${PASS}@localhost/application_dev",
  ].map(variable),
  { url: "https://h.invalid/mcp?auth=oauth" },
  { headers: { Cookie: "authentication_session=${SESSION}" } },
  { headersHelper: 'echo "{\\"Authorization\\": \\"Bearer $(gh auth token)\\"}"' },
  { headersHelper: `printf '{"Authorization":"Bearer %s"}' "$(cat token)"` },
  { description: "One API key: get it at the site" },
])("%j may be checked in", (entry) => {
  expect(literalSecrets(entry)).toEqual([]);
});

test("a password beside a user name is masked, and a pinned version is not", () => {
  const pins = [`image@sha256:${"1a".repeat(32)}`, `git+https://h.invalid/r@${"1a".repeat(20)}`];
  expect(maskDefinition(args("-u", "me", "-p", "hunter2", "-p", "80:80", ...pins))).toEqual(
    args("-u", "me", "-p", "***", "-p", "80:80", ...pins),
  );
});

test("a redactor knows env values, inherited secrets, their encodings and what it is told later", () => {
  const definition = { env: { PLAIN: "p@ss word", DEBUG: "1", DB: "postgres://u:hunter2@h/d" } };
  const redactor = createRedactor(definition, { CI_TOKEN: "inherited", HOME: "/home/me" });
  redactor.add("Bearer later-on");
  expect(redactor.redact("1 p@ss word p%40ss%20word hunter2 inherited later-on /home/me")).toBe(
    "1 *** *** *** *** *** /home/me",
  );
});

test("masking takes any text, and long runs of what its patterns look for", () => {
  const pieces = [
    "${A}",
    "${A:-",
    "}",
    "$",
    "://",
    "a",
    "@",
    ":",
    "=",
    "?",
    '"',
    "\\",
    " ",
    "--token",
    "Bearer ",
    "\uf8ff",
    "1",
  ];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces) }), (text) => {
      expect(maskDefinition({ args: [text], env: { A: text } }).args[0].split("${A}").length).toBe(
        text.split("${A}").length,
      );
    }),
  );
  // A pattern that is worse than linear would not finish.
  for (const piece of [
    ...pieces,
    "a://",
    "token=",
    "a1",
    "a.",
    "a-",
    "a:",
    "a/",
    " -u ",
    "--token -",
    'token="\\',
    "sk-1",
  ])
    expect(maskText(piece.repeat(60_000))).not.toBe("");
});

test.each(["Zk3jA9xQ2mB7cD1eF5gH8iL4", "0b9c2f4e-7a1d-4c3b-9e8f-5d6a7b8c9d0e"])(
  "%s is a secret by its looks, wherever it stands",
  (key) => {
    for (const entry of [
      { url: `https://h.invalid/api/s/${key}/mcp` },
      { url: `https://h.invalid/mcp?profile=${key}` },
      { env: { SHOP_LICENSE: key } },
      { headers: { "X-Shop": key } },
      args("serve", key),
      args(`--license=${key}`),
    ]) {
      expect(JSON.stringify(maskDefinition(entry))).not.toContain(key);
      expect(literalSecrets(entry), JSON.stringify(entry)).toHaveLength(1);
    }
  },
);

test("a short key is told in a URL's path and after a short flag", () => {
  for (const entry of [{ url: "https://h.invalid/a8Kx92Lm/mcp" }, args("-t", "a8Kx92Lm")]) {
    expect(JSON.stringify(maskDefinition(entry))).not.toContain("a8Kx92Lm");
    expect(literalSecrets(entry)).toHaveLength(1);
  }
  expect(maskText("https://h.invalid/v1alpha1/oauth2server/mcp")).toContain("/v1alpha1/oauth2server/");
});

test("a value that is not plainly a setting may be a secret", () => {
  const env = {
    SHOP_CODE: "tulip",
    LOG_LEVEL: "debug",
    AWS_REGION: "eu-west-1",
    DATA: "/srv/x",
    REF: "${REF}",
  };
  expect(possibleSecrets({ env, url: "https://h.invalid/?code=tulip" })).toEqual(["env.SHOP_CODE", "url"]);
});

test.each([
  ["GITHUB_TOKEN=planted", true],
  ["DATABASE_URL=postgres://u:planted@h.invalid/d", true],
  ["SENTRY_DSN=https://planted@h.invalid/1", true],
  ["SHOP_LICENSE=Zk3jA9xQ2mB7cD1eF5gH8iL4", true],
  ["SSH_AUTH_SOCK=/tmp/ssh-Zk3jA9xQ2mB7cD1eF5gH8iL4/agent.1", false],
  ["GOOGLE_APPLICATION_CREDENTIALS=/keys/sa.json", false],
  ["PATH=/nix/store/0b9c2f4e7a1d4c3b9e8f5d6a7b8c9d0e-node/bin:/bin", false],
  ["AZURE_TENANT_ID=0b9c2f4e-7a1d-4c3b-9e8f-5d6a7b8c9d0e", false],
  ["GITHUB_SHA=0b9c2f4e7a1d4c3b9e8f5d6a7b8c9d0e0b9c2f4e", false],
  ["TOKENIZERS_PARALLELISM=false", false],
])("the variable %s is secret: %s", (pair, expected) => {
  expect(isSecretVariable(...pair.split("="))).toBe(expected);
});
