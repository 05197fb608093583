import { stringifyExact, YardError } from "@mcpyard/core";
import type { JSONRPCMessage } from "@modelcontextprotocol/client";
import { quoted } from "../errors.js";
import { type Controller, skip } from "./exchange.js";
import { HttpTransport } from "./transport.js";

/** The older HTTP+SSE: one stream, whose first event says where to post. */
export class SseTransport extends HttpTransport {
  /** Why the stream has ended, once it had opened. */
  failure: YardError | undefined;
  #postUrl: URL | undefined;

  start(): Promise<void> {
    return new Promise((resolve, reject) => {
      const onEnd = (error?: unknown) => {
        if (!this.#postUrl) return reject(error ?? new Error("its stream ended without naming an endpoint"));
        if (this.isClosed) return;
        // A new stream would be a session that has had no handshake.
        this.failure = new YardError(
          "CONNECTION_LOST",
          `${quoted(this.target.server.name)} ended its stream`,
        );
        this.hooks.onLost(this.failure);
        void this.close();
      };
      this.untilClosed((controller) => this.#listen(controller, resolve)).then(onEnd, onEnd);
    });
  }

  send(message: JSONRPCMessage): Promise<void> {
    return this.untilClosed(async (controller) => {
      const headers = this.headersWith({ accept: "*/*", "content-type": "application/json" });
      const [url, body] = [this.#postUrl as URL, stringifyExact(message)];
      const response = await this.endpoint
        .send({ url, method: "POST", headers, body, controller })
        .catch((error) => {
          throw this.failureOf(message, controller, error);
        });
      await this.requireSuccess(response);
      skip(response.body);
    });
  }

  async #listen(controller: Controller, onOpen: () => void): Promise<void> {
    const { url, send } = this.endpoint;
    const headers = this.headersWith({ accept: "text/event-stream", "cache-control": "no-cache" });
    const response = await send({ url, method: "GET", headers, controller });
    await this.requireSuccess(response);
    await this.readStream(response.body, {}, undefined, (type, data) => {
      if (type !== "endpoint") return;
      const postUrl = new URL(data, url);
      if (postUrl.origin !== url.origin)
        throw new Error(`its endpoint is on another origin, ${postUrl.origin}`);
      this.#postUrl = postUrl;
      onOpen();
    });
  }
}
