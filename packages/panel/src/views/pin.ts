import type { Connection } from "@mcpyard/client";
import { remedyCommand } from "@mcpyard/core";
import { type Drift, type Pin, pinOf, setPin } from "@mcpyard/policy";
import { type Line, span, widestWidth, wrap } from "../terminal/text.js";
import type { Command, PanelControl, View } from "../view.js";
import { WholeReading } from "../widgets/whole-reading.js";

export function pinCommand(panel: PanelControl, connection: Connection | undefined): Command {
  return {
    keys: ["p"],
    label: "Pin",
    obstacle: !connection && "It is not running.",
    run: () => connection && showPin(panel, connection),
  };
}

function showPin(panel: PanelControl, connection: Connection): void {
  const { oversight, options } = panel.yard;
  const { drift, listed } = oversight.of(connection) ?? {};
  const { pin } = oversight.policy.pins.find(connection.server);
  const command = remedyCommand({ action: "pin", server: connection.name }, options.app);
  if (drift?.lines.length && listed)
    panel.open(new PinView(panel, connection, drift, widened(pin, pinOf(listed))));
  else if (drift) panel.notify(`"${connection.name}" is as it was pinned`, "green");
  else if (pin) panel.notify("It is pinned, and has not listed its tools yet.");
  else panel.notify(`It is not pinned.${command ? ` Pin it with: ${command}` : ""}`);
}

/** The tools that are not listed here stay, since the server may offer them to other clients. */
function widened(old: Pin | undefined, { instructions, tools }: Pin): Pin {
  return { instructions, tools: { ...old?.tools, ...tools } };
}

/** How a pinned server has changed. A yes records what was shown, whatever the server says by then. */
class PinView extends WholeReading implements View {
  readonly #panel: PanelControl;
  readonly #connection: Connection;
  readonly #pin: Pin;
  readonly #changes: readonly string[];

  constructor(panel: PanelControl, connection: Connection, { lines }: Drift, pin: Pin) {
    super();
    this.#panel = panel;
    this.#connection = connection;
    this.#pin = pin;
    this.#changes = lines;
  }

  title(): Line {
    return [span(this.#connection.name, "bold"), span("  changed since it was pinned", "yellow")];
  }

  protected rows(width: number): Line[] {
    const styleOf = (line: string) => (line[0] === "-" ? "red" : line[0] === "+" ? "green" : "bold");
    return [...this.#changes, "", "Accept these changes?"].flatMap((line) =>
      wrap(line, width, { hang: 4, style: styleOf(line), measure: widestWidth }),
    );
  }

  commands(): Command[][] {
    const panel = this.#panel;
    const accept = async () => {
      panel.close(this);
      await setPin(this.#connection.server, this.#pin, panel.yard.options);
      panel.yard.oversight.refresh({ atOnce: true });
      panel.notify(`Pinned "${this.#connection.name}" again`, "green");
    };
    const obstacle = !this.isRead && "There is more to read before you accept. Press Space or ↓.";
    return [
      [
        { keys: ["y", "Y"], label: "Accept", obstacle, run: accept },
        { keys: ["escape", "n", "N", "q", "left"], label: "Not now", run: () => panel.close(this) },
      ],
    ];
  }
}
