// The client under test in the suite's auth scenarios. It does what a person does with the CLI, through
// the same functions: call a tool, and sign in when told to.
import { openYard } from "@mcpyard/client";
import { signIn } from "@mcpyard/client/auth";
import { createSandbox } from "@mcpyard/testing/sandbox";

/** A person gives up too. It is above the suite's limit of three, so that limit has to be the client's. */
const PATIENCE = 6;

const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const oauth = {
  clientId: context.client_id,
  clientSecret: context.client_secret,
  privateKey: context.private_key_pem,
  clientMetadataUrl: "https://conformance-test.local/client-metadata.json",
  grant: process.env.MCP_CONFORMANCE_SCENARIO.includes("client-credentials")
    ? "client_credentials"
    : undefined,
};
const box = createSandbox();
box.write(box.userConfig, { mcpServers: { tested: { type: "http", url: process.argv.at(-1), oauth } } });

async function callTool() {
  const yard = await openYard(box.host);
  const connection = yard.connection("tested");
  try {
    await yard.listTools({ server: "tested", refresh: true });
    if (connection.error) throw connection.error;
    await connection.callTool("test-tool", {});
    return true;
  } catch (error) {
    if (error.code !== "AUTH_REQUIRED") throw error;
    await signIn(connection.server, { ...box.host, openBrowser: false, onPrompt: ({ url }) => fetch(url) });
    return false;
  } finally {
    await yard.close();
  }
}

try {
  for (let round = 1; !(await callTool()); round++) if (round === PATIENCE) throw new Error("Never got in");
} catch (error) {
  console.error(`${error.code}: ${error.message}`);
  process.exitCode = 1;
} finally {
  await box.dispose();
}
