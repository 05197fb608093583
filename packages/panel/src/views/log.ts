import { type AuditRecord, describeRecord, LogReader, localTime } from "@mcpyard/audit";
import type { Key } from "../terminal/keyboard.js";
import type { Size } from "../terminal/screen.js";
import { type Line, pad, span } from "../terminal/text.js";
import { backCommand, type Command, type PanelControl, type View } from "../view.js";
import { Pager } from "../widgets/pager.js";

const KEPT_RECORDS = 1_000;

/** The end of this project's log, from every process. It follows new records unless it is scrolled up. */
export class LogView implements View {
  readonly #panel: PanelControl;
  readonly #server: string;
  readonly #pager = new Pager();
  #showsAll = false;
  #reader: LogReader | undefined;
  #records: Line[][] = [];
  #lastTop = 0;

  constructor(panel: PanelControl, server: string) {
    this.#panel = panel;
    this.#server = server;
  }

  title(): Line {
    return [
      span("Log", "bold"),
      span(`  ${this.#showsAll ? "every server" : this.#server}, in this project`),
    ];
  }

  body({ height }: Size): readonly Line[] {
    const isFollowing = !this.#reader || this.#pager.top >= this.#lastTop;
    const { options, servers } = this.#panel.yard;
    const server = this.#showsAll ? undefined : this.#server;
    this.#reader ??= new LogReader({ ...options, server, project: servers.project.root, last: KEPT_RECORDS });
    if (isFollowing) {
      for (const batch of this.#reader.batches())
        this.#records = [...this.#records, ...batch.slice(-KEPT_RECORDS).map(rowsOf)].slice(-KEPT_RECORDS);
    }
    const rows = this.#records.flat();
    this.#lastTop = Math.max(rows.length - height, 0);
    if (isFollowing) this.#pager.top = this.#lastTop;
    return rows.length > 0 ? this.#pager.window(rows, height) : [[span("Nothing is logged yet.", "dim")]];
  }

  position(): string {
    return this.#pager.position();
  }

  commands(): Command[][] {
    const toggle = () => {
      [this.#showsAll, this.#reader, this.#records] = [!this.#showsAll, undefined, []];
    };
    const label = this.#showsAll ? `Only ${this.#server}` : "All servers";
    return [[{ keys: ["a"], label, run: toggle }, backCommand(this.#panel, this)]];
  }

  onKey(key: Key): boolean {
    return this.#pager.onKey(key);
  }
}

function rowsOf(record: AuditRecord): Line[] {
  const { what, style, summary, details } = describeRecord(record);
  return [
    [
      span(`${localTime(record).slice(5)}  `, "dim"),
      ...pad([span(`${record.server}`)], 12),
      span(` ${what.padEnd(9)} `, style),
      span(summary),
    ],
    ...details.map((line) => [span(`    ${line}`, "dim")]),
  ];
}
