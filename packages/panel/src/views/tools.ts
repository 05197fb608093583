import type { Connection } from "@mcpyard/client";
import { counted, explainError } from "@mcpyard/core";
import type { Key } from "../terminal/keyboard.js";
import type { Size } from "../terminal/screen.js";
import { dotted, type Line, shortened, span, wrap } from "../terminal/text.js";
import { backCommand, type Command, type PanelControl, type View } from "../view.js";
import { Picker } from "../widgets/picker.js";
import { listWithPreview } from "../widgets/split.js";
import { start } from "./server.js";
import { ToolView } from "./tool.js";
import { signatureOf, type Tool, toolSummary } from "./tool-text.js";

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
      items: () => connection.catalogue.tools ?? NO_TOOLS,
      id: ({ name }) => name,
      name: ({ name }) => name,
      summary: (tool) => [span(toolSummary(tool), "dim")],
      searchText: ({ name, description = "" }) => `${name} ${description}`,
    });
    if (connection.state === "idle" && !connection.catalogue.tools)
      panel.background(start(panel.yard, connection));
  }

  onConfig(): void {
    if (this.#panel.yard.connections().includes(this.#connection)) return;
    this.#panel.close(this);
    this.#panel.notify(`"${this.#connection.name}" was stopped: its entry has changed, or may no longer run`);
  }

  title(): Line {
    const { name, state, catalogue } = this.#connection;
    const left = catalogue.notes.filter(({ action }) => action === "hidden" || action === "excluded").length;
    const counts = dotted(
      catalogue.tools && span(counted(catalogue.tools.length, "tool")),
      left > 0 && span(`${left} left out`, "yellow"),
      state !== "connected" && span(state, state === "failed" ? "red" : "dim"),
    );
    return [span(name, "bold"), span("  "), ...counts];
  }

  body(size: Size): Line[] {
    const { catalogue, error } = this.#connection;
    const { width } = size;
    if (error && !catalogue.tools)
      return wrap(explainError(error, this.#panel.yard.options.app), width, { style: "red" });
    if (!catalogue.tools?.length)
      return [[span(catalogue.tools ? "It offers no tools." : "Waiting for its tools…", "dim")]];
    return listWithPreview(this.#picker, size, (tool) => [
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
      this.#picker.typingCommands() ?? [[details, this.#picker.filterCommand(), backCommand(panel, this)]]
    );
  }

  onKey(key: Key): boolean {
    return this.#picker.onKey(key);
  }
}
