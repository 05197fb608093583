// A server embedded in a host that is built on @modelcontextprotocol/sdk 1.x.
// node examples/sdk-1-host.mjs SKILL_DIR
import { createSkillsServer } from "@mcpyard/server-skills";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import * as z from "zod";

const skills = createSkillsServer({ skillDirs: [process.argv[2] ?? "skills"] });
const [clientSide, serverSide] = InMemoryTransport.createLinkedPair();
await skills.connect(serverSide);

const client = new Client({ name: "my-host", version: "1.0.0" });
await client.connect(clientSide);
const { structuredContent } = await client.callTool({ name: "list_skills", arguments: {} });
const listing = z.object({ skills: z.array(z.object({ slug: z.string(), description: z.string() })) });
for (const { slug, description } of listing.parse(structuredContent).skills)
  console.log(`${slug}: ${description}`);

await client.close();
await skills.close();
