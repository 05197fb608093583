import { loadConfig } from "@mcpyard/config";
import { loadServers } from "@mcpyard/trust";
import { createConnection } from "./index.js";

for (const server of loadServers().approved) createConnection(server);

for (const entry of loadConfig().entries) {
  // @ts-expect-error: an entry has not been through the gate
  createConnection(entry);
}

for (const { name, scope, source, definition, folder, projectRoot, digest } of loadServers().approved) {
  // @ts-expect-error: having every field of an approval does not make one
  createConnection({ name, scope, source, definition, folder, projectRoot, digest });
}
