import type { Connection } from "@mcpyard/client";
import { counted, explainError } from "@mcpyard/core";
import type { Key } from "../terminal/keyboard.js";
import type { Size } from "../terminal/screen.js";
import { dotted, type Line, shortened, span, wrap } from "../terminal/text.js";
import { backCommand, type Command, type PanelControl, type View } from "../view.js";
import { Picker } from "../widgets/picker.js";
import { listWithPreview } from "../widgets/split.js";
import { pinCommand } from "./pin.js";
import { start } from "./server.js";
import { ToolView } from "./tool.js";
import { signatureOf, type Tool, toolSummary } from "./tool-text.js";
import { standingOf, verdictCommands } from "./verdicts.js";

const NO_TOOLS: readonly Tool[] = [];

/** One server's tools, as they change. */
export class ToolsView implements View {
  readonly #panel: PanelControl;
  readonly #connection: Connection;
  readonly #picker: Picker<Tool>;

  constructor(panel: PanelControl, connection: Connection) {
    this.#panel = panel;
    this.#connection = connection;
    this.#picker = new Picker({
      items: () => this.#tools ?? NO_TOOLS,
      id: ({ name }) => name,
      name: ({ name }) => name,
      summary(tool) {
        const { word, style } = standingOf(panel.yard, connection, tool);
        return [span(word.padEnd(7), style), span(toolSummary(tool), "dim")];
      },
      searchText: ({ name, description = "" }) => `${name} ${description}`,
    });
    if (connection.state === "idle" && !connection.catalogue.tools)
      panel.background(start(panel.yard, connection));
  }

  /** Denied and held tools too, since this is where a person decides about them. */
  get #tools(): readonly Tool[] | undefined {
    return this.#panel.yard.oversight.of(this.#connection)?.listed.tools;
  }

  onConfig(): void {
    if (this.#panel.yard.connections().includes(this.#connection)) return;
    this.#panel.close(this);
    this.#panel.notify(`"${this.#connection.name}" was stopped: its entry has changed, or may no longer run`);
  }

  title(): Line {
    const { name, state, catalogue } = this.#connection;
    const withheld = (this.#tools?.length ?? 0) - (catalogue.tools?.length ?? 0);
    const left =
      withheld + catalogue.notes.filter(({ action }) => action === "hidden" || action === "excluded").length;
    const counts = dotted(
      catalogue.tools && span(counted(catalogue.tools.length, "tool")),
      left > 0 && span(`${left} left out`, "yellow"),
      state !== "connected" && span(state, state === "failed" ? "red" : "dim"),
    );
    return [span(name, "bold"), span("  "), ...counts];
  }

  body(size: Size): Line[] {
    const [tools, { error }] = [this.#tools, this.#connection];
    const { width } = size;
    if (error && !tools)
      return wrap(explainError(error, this.#panel.yard.options.app), width, { style: "red" });
    if (!tools?.length) return [[span(tools ? "It offers no tools." : "Waiting for its tools…", "dim")]];
    const whyRows = (tool: Tool) => {
      const { why, style } = standingOf(this.#panel.yard, this.#connection, tool);
      return why ? wrap(why, width, { style }) : [];
    };
    return listWithPreview(this.#picker, size, (tool) => [
      ...whyRows(tool),
      ...wrap(shortened(signatureOf(tool)), width, { style: "cyan", hang: 2 }),
      ...wrap(shortened(tool.description ?? "").trim(), width),
    ]);
  }

  position(): string {
    return this.#picker.position();
  }

  commands(): Command[][] {
    const panel = this.#panel;
    const tool = this.#picker.selected;
    const details: Command = {
      keys: ["enter", "right"],
      label: "Details",
      obstacle: !tool && "There is no tool to show.",
      run: () => tool && panel.open(new ToolView(panel, this.#connection.name, tool)),
    };
    return (
      this.#picker.typingCommands() ?? [
        [
          details,
          ...verdictCommands(panel, this.#connection, tool),
          pinCommand(panel, this.#connection),
          this.#picker.filterCommand(),
          backCommand(panel, this),
        ],
      ]
    );
  }

  onKey(key: Key): boolean {
    return this.#picker.onKey(key);
  }
}
