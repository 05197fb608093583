import { approveServer, type Review, reviewServer } from "@mcpyard/trust";
import type { Key } from "../terminal/keyboard.js";
import type { Size } from "../terminal/screen.js";
import { type Line, type Style, span, widestWidth, wrap } from "../terminal/text.js";
import type { Command, PanelControl, View } from "../view.js";
import { LABEL_WIDTH, section } from "../widgets/facts.js";
import { Pager } from "../widgets/pager.js";

export interface Verdicts {
  onApproved(): Promise<void>;
  reject(): Promise<void>;
}

/** What a project entry would run. A yes counts only once every row has been painted, and only for those rows. */
export class ReviewView implements View {
  readonly #panel: PanelControl;
  readonly #name: string;
  readonly #verdicts: Verdicts;
  readonly #review: Review;
  readonly #pager = new Pager();
  #layout: { width: number; rows: Line[] } | undefined;
  /** Every row before this one has been on screen. */
  #firstUnseen = 0;
  #isRead = false;

  constructor(panel: PanelControl, name: string, verdicts: Verdicts) {
    this.#panel = panel;
    this.#name = name;
    this.#verdicts = verdicts;
    this.#review = reviewServer(name, panel.yard.options);
  }

  /** Showing the new definition in place would hand it a yes that was meant for the old one. */
  onConfig(): void {
    const isSame = this.#panel.yard.servers.statuses.some(
      ({ entry }) =>
        entry.scope === "project" &&
        entry.name === this.#name &&
        !entry.problem &&
        entry.digest() === this.#review.digest,
    );
    if (isSame) return;
    this.#panel.close(this);
    this.#panel.notify(`"${this.#name}" changed while you were reading, so it was not approved`, "yellow");
  }

  title(): Line {
    return [span("Review", "bold"), span("  "), span(this.#name)];
  }

  body({ width, height }: Size): readonly Line[] {
    if (this.#layout?.width !== width) {
      this.#layout = { width, rows: reviewRows(this.#review, width) };
      // The rows break elsewhere now, so counting starts again.
      this.#firstUnseen = 0;
    }
    const { rows } = this.#layout;
    if (!this.#isRead) this.#pager.top = Math.min(this.#pager.top, this.#firstUnseen);
    const shown = this.#pager.window(rows, height);
    this.#firstUnseen = Math.max(this.#firstUnseen, this.#pager.top + shown.length);
    this.#isRead ||= this.#firstUnseen >= rows.length;
    return shown;
  }

  position(): string {
    return this.#pager.position();
  }

  advice(): string | undefined {
    return this.#isRead ? undefined : "↓ More below: press Space";
  }

  commands(): Command[][] {
    const panel = this.#panel;
    const decide = (verdict: () => Promise<void>) => () => {
      panel.close(this);
      return verdict();
    };
    const approve = async () => {
      await approveServer(this.#name, this.#review.digest, panel.yard.options);
      await this.#verdicts.onApproved();
    };
    const obstacle = !this.#isRead && "There is more to read before you approve. Press Space or ↓.";
    return [
      [
        { keys: ["y", "Y"], label: "Approve", obstacle, run: decide(approve) },
        { keys: ["x"], label: "Reject", run: decide(this.#verdicts.reject) },
        { keys: ["escape", "n", "N", "q", "left"], label: "Not now", run: () => panel.close(this) },
      ],
    ];
  }

  onKey(key: Key): boolean {
    return this.#pager.onKey(key);
  }
}

function reviewRows({ lines, diff }: Review, width: number): Line[] {
  // No row may run past the edge, whatever widths the terminal gives its characters.
  const rowsOf = (text: string, hang: number, style?: Style) =>
    wrap(text, width, { hang, style, measure: widestWidth });
  const labelled = lines.flatMap((line) =>
    rowsOf(line, LABEL_WIDTH).map(([{ text } = span("")]) => [
      span(text.slice(0, LABEL_WIDTH), "dim"),
      span(text.slice(LABEL_WIDTH)),
    ]),
  );
  const changes = diff.flatMap((line) => rowsOf(line, 4, line.startsWith("-") ? "red" : "green"));
  return [
    ...labelled,
    ...section("Changed since you approved it:", changes),
    [],
    ...rowsOf("Let this server run in this project?", 0, "bold"),
  ];
}
