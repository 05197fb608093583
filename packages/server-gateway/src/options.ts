import type { AgentToolOptions } from "@mcpyard/agent-tools";
import type { Yard, YardOptions } from "@mcpyard/client";
import type { ServerSpec } from "@mcpyard/server-kit";

type Inherited = Omit<
  YardOptions,
  "only" | "namePrefix" | "maxNameLength" | "checkServer" | "onElicit" | "watch" | "ask" | "clientOf"
>;

/** Which servers a gateway serves, and how. */
export interface GatewayOptions extends Inherited, Omit<AgentToolOptions, "ask" | "isSearched"> {
  /** Serves only these servers. Default: every approved one. */
  only?: readonly string[];
  /** Leaves these servers out, even if `only` names them. */
  exclude?: readonly string[];
  /** False makes a plain bridge to the one server in `only`: its own names, and no agent tools. */
  prefix?: boolean;
  /** It has one client, who is its owner, as on stdio. Servers are then offered that client's own capabilities. */
  soleClient?: boolean;
  /** Default: 50, which leaves room within 64 for an agent's own prefix, such as `mcp__yard__`. */
  maxNameLength?: number;
  /** Whether it follows the config and trust files. Default: true. */
  watch?: boolean;
  /** How long a listing waits for a server that has no cached catalogue. Default: 10 s, and for a bridge no limit. */
  listingWaitMs?: number;
  /** Traces and metrics, as `@mcpyard/telemetry` makes them. */
  telemetry?: { observeServer(spec: ServerSpec): ServerSpec; observeYard(yard: Yard): void } | undefined;
}
