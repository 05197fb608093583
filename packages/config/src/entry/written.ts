import type * as z from "zod/mini";
import type { remoteSchema, stdioSchema } from "./schema.js";

/** So that a constant fits too. */
type Frozen<T> = { readonly [Key in keyof T]: Readonly<T[Key]> };

/** A server that runs as a child process. */
export interface StdioConfig extends Frozen<Omit<z.input<typeof stdioSchema>, "type">> {
  readonly type?: "stdio";
  readonly url?: never;
}

/** A server at a URL. Without a `type`, HTTP is tried and then SSE. */
export interface RemoteConfig extends Frozen<Omit<z.input<typeof remoteSchema>, "type">> {
  readonly type?: "http" | "sse";
  readonly command?: never;
}

/** An entry as a program writes it, in the shape of `.mcp.json`. */
export type ServerConfig = StdioConfig | RemoteConfig;
