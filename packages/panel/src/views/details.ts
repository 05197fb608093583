import type { Connection } from "@mcpyard/client";
import type { ServerStatus } from "@mcpyard/trust";
import type { Key } from "../terminal/keyboard.js";
import type { Size } from "../terminal/screen.js";
import { type Line, shortened, span, wrap } from "../terminal/text.js";
import { backCommand, type Command, type PanelControl, type View } from "../view.js";
import { type Fact, factRows, section } from "../widgets/facts.js";
import { Pager } from "../widgets/pager.js";
import { accountFact } from "./account.js";
import { connectionOf, currentStatus } from "./server.js";
import { changeCommands } from "./server-commands.js";
import { detailsOf, identityFacts, serverSummary, troubleFacts } from "./server-text.js";
import { signInCommands } from "./sign-in.js";

/** All that is known of one entry, with what its process has printed. */
export class DetailsView implements View {
  readonly #panel: PanelControl;
  readonly #pager = new Pager();
  #status: ServerStatus;

  constructor(panel: PanelControl, status: ServerStatus) {
    this.#panel = panel;
    this.#status = status;
  }

  onConfig(): void {
    const status = currentStatus(this.#panel.yard, this.#status);
    if (status) this.#status = status;
    else this.#panel.close(this);
  }

  title(): Line {
    const status = this.#status;
    return [span(status.entry.name, "bold"), span("  "), ...serverSummary(status, this.#connection)];
  }

  body({ width, height }: Size): readonly Line[] {
    const connection = this.#connection;
    const { config = {}, warnings = [] } = detailsOf(this.#status);
    const { type, command, args, url, ...settings } = config;
    const isSet = (value: unknown) => value !== undefined && JSON.stringify(value) !== "{}";
    const lines = (text: string | undefined) => (text ? wrap(shortened(text), width) : []);
    const notes = connection ? this.#panel.yard.toolNotes(connection.name) : [];
    const facts = [
      ...troubleFacts(this.#status, connection, this.#panel.yard.options.app),
      ...identityFacts(this.#status, connection, this.#panel.yard.options.home),
      accountFact(this.#panel, this.#status),
      ...warnings.map((warning): Fact => ["Warning", warning, "yellow"]),
    ];
    const rows = [
      ...factRows(facts, width),
      ...section("Stderr", lines(connection?.stderr())),
      ...section("Stdout that is not MCP", lines(connection?.strayLines().join("\n"))),
      ...section(
        "Settings",
        Object.entries(settings).flatMap(([key, value]) =>
          isSet(value) ? lines(`${key}: ${JSON.stringify(value)}`) : [],
        ),
      ),
      ...section(
        "Tools not offered as listed",
        notes.flatMap(({ tool, action, reason }) => lines(`${tool} is ${action}: ${reason}`)),
      ),
    ];
    return this.#pager.window(rows, height);
  }

  position(): string {
    return this.#pager.position();
  }

  commands(): Command[][] {
    const [panel, status] = [this.#panel, this.#status];
    return [changeCommands(panel, status), [...signInCommands(panel, status), backCommand(panel, this)]];
  }

  onKey(key: Key): boolean {
    return this.#pager.onKey(key);
  }

  get #connection(): Connection | undefined {
    return connectionOf(this.#panel.yard, this.#status);
  }
}
