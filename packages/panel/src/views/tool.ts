import type { Key } from "../terminal/keyboard.js";
import type { Size } from "../terminal/screen.js";
import { type Line, span } from "../terminal/text.js";
import { backCommand, type Command, type PanelControl, type View } from "../view.js";
import { Pager } from "../widgets/pager.js";
import { type Tool, toolRows } from "./tool-text.js";

/** One tool's description, parameters and schemas. */
export class ToolView implements View {
  readonly #panel: PanelControl;
  readonly #server: string;
  readonly #tool: Tool;
  readonly #pager = new Pager();
  #offeredAs: string | undefined;
  #layout: { width: number; rows: Line[] } | undefined;

  constructor(panel: PanelControl, server: string, tool: Tool) {
    this.#panel = panel;
    this.#server = server;
    this.#tool = tool;
    const named = panel.yard.listTools({ server }).then((tools) => {
      this.#offeredAs = tools.find((offered) => offered.tool === tool.name)?.name;
      this.#layout = undefined;
    });
    panel.background(named);
  }

  title(): Line {
    return [span(`${this.#server} › `, "dim"), span(this.#tool.name, "bold")];
  }

  body({ width, height }: Size): readonly Line[] {
    if (this.#layout?.width !== width)
      this.#layout = { width, rows: toolRows(this.#tool, this.#offeredAs, width) };
    return this.#pager.window(this.#layout.rows, height);
  }

  position(): string {
    return this.#pager.position();
  }

  commands(): Command[][] {
    return [[backCommand(this.#panel, this)]];
  }

  onKey(key: Key): boolean {
    return this.#pager.onKey(key);
  }
}
