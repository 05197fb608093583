import { openYard, type Yard, type YardOptions } from "@mcpyard/client";
import { type Logger, resolveHost } from "@mcpyard/core";
import { Panel } from "./panel.js";
import type { PanelInput } from "./terminal/keyboard.js";
import type { PanelOutput } from "./terminal/screen.js";
import { ServersView } from "./views/servers.js";

/** The yard and the terminal that the panel works on. */
export interface PanelOptions extends YardOptions {
  /** The host's own servers, which stay open afterwards. Default: a yard opened with these options. */
  yard?: Yard;
  /** Default: `process.stdin`. Whoever else reads it hears nothing until the panel closes. */
  input?: PanelInput;
  /** Default: `process.stdout`. */
  output?: PanelOutput;
  /** Whether to start every approved server, to show its state. Default: true, unless `yard` is given. */
  connect?: boolean;
  /** Default: true on a terminal, unless `NO_COLOR` is set. */
  color?: boolean;
  /** Closes the panel. */
  signal?: AbortSignal;
  /** Called at Ctrl-Z with the terminal restored. The panel comes back when it returns. */
  suspend?(): void;
}

const MAX_HELD_MESSAGES = 100;

/** Shows the panel until it is closed, and resolves with the terminal as it was. */
export async function openPanel(options: PanelOptions = {}): Promise<void> {
  const {
    yard: hostYard,
    input = process.stdin,
    output = process.stdout,
    signal,
    suspend,
    ...rest
  } = options;
  const { env, logger } = resolveHost(hostYard?.options ?? options);
  const { connect = !hostYard, color = Boolean(output.isTTY) && !env.NO_COLOR } = options;
  const held = holdMessages(logger);
  const yard = hostYard ?? (await openYard({ watch: true, ...rest, logger: held.logger }));
  try {
    // A host's yard may not be watching the files.
    if (hostYard) await yard.reload();
    const panel = new Panel(yard, { input, output, color, signal, suspend });
    await panel.run(new ServersView(panel, connect));
  } finally {
    if (!hostYard) await yard.close();
    held.release();
  }
}

/** A message that was printed meanwhile would garble the panel, and vanish with it. */
function holdMessages(target: Logger): { logger: Logger; release(): void } {
  const held: (() => void)[] = [];
  const hold = (level: keyof Logger) => (message: string) => {
    if (held.push(() => target[level](message)) > MAX_HELD_MESSAGES) held.shift();
  };
  return {
    logger: { debug: hold("debug"), info: hold("info"), warn: hold("warn"), error: hold("error") },
    release() {
      for (const log of held) log();
    },
  };
}
