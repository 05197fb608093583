// Real SDK clients of every kind, and bare requests, for testing servers.
import { Client, InMemoryTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { InMemoryTransport as InMemory1 } from "@modelcontextprotocol/sdk/inMemory.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import { MODERN } from "./mcp-requests.mjs";

export const CLIENT_KINDS = ["SDK 1.x", "SDK 2.x, 2025", "SDK 2.x, 2026"];

async function transportTo(target, isV1, { headers, fetch }) {
  if (typeof target === "string") {
    return new (isV1 ? Http1 : StreamableHTTPClientTransport)(new URL(target), {
      requestInit: { headers },
      fetch,
    });
  }
  if (target.command) return new (isV1 ? Stdio1 : StdioClientTransport)({ stderr: "ignore", ...target });
  const [near, far] = (isV1 ? InMemory1 : InMemoryTransport).createLinkedPair();
  await target.connect(far);
  return near;
}

/**
 * A client that lasts until the test ends. `target` is a URL, `{ command, args, env }` or a server object.
 * With `onElicit` it declares elicitation. `notifications` fills with what the server sends unasked.
 */
export async function connectClient(
  kind,
  target,
  { capabilities = {}, headers, fetch, onElicit, name = kind } = {},
) {
  const isV1 = kind === "SDK 1.x";
  const isModern = kind.endsWith("2026");
  const client = new (isV1 ? Client1 : Client)(
    { name, version: "1.0.0" },
    {
      capabilities: { ...(onElicit && { elicitation: {} }), ...capabilities },
      ...(isModern && { versionNegotiation: { mode: { pin: MODERN } } }),
    },
  );
  if (onElicit) {
    client.setRequestHandler(isV1 ? ElicitRequestSchema : "elicitation/create", ({ params }) =>
      onElicit(params),
    );
  }
  const notifications = [];
  client.fallbackNotificationHandler = async (notification) => void notifications.push(notification);
  onTestFinished(() => client.close());
  await client.connect(await transportTo(target, isV1, { headers, fetch }));
  return {
    client,
    isModern,
    notifications,
    /** `options` are the SDK's request options, such as `signal` and `onprogress`. */
    call: (tool, args = {}, options = undefined) =>
      client.callTool({ name: tool, arguments: args }, ...(isV1 ? [undefined, options] : [options])),
    /** Asks for every change of a list, and for updates of these resources. */
    async subscribe(uris = []) {
      if (!isModern) return Promise.all(uris.map((uri) => client.subscribeResource({ uri })));
      const lists = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
      return client.listen({ ...lists, resourceSubscriptions: uris });
    },
  };
}
