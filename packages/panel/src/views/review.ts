import { inheritEnvOf } from "@mcpyard/policy";
import { approveServer, type Review, reviewServer } from "@mcpyard/trust";
import { type Line, type Style, span, widestWidth, wrap } from "../terminal/text.js";
import type { Command, PanelControl, View } from "../view.js";
import { LABEL_WIDTH, section } from "../widgets/facts.js";
import { WholeReading } from "../widgets/whole-reading.js";

export interface Verdicts {
  onApproved(): Promise<void>;
  reject(): Promise<void>;
}

/** What a project entry would run. A yes counts only once every row has been painted, and only for those rows. */
export class ReviewView extends WholeReading implements View {
  readonly #panel: PanelControl;
  readonly #name: string;
  readonly #verdicts: Verdicts;
  readonly #review: Review;

  constructor(panel: PanelControl, name: string, verdicts: Verdicts) {
    super();
    this.#panel = panel;
    this.#name = name;
    this.#verdicts = verdicts;
    const { options, oversight } = panel.yard;
    this.#review = reviewServer(name, {
      ...options,
      inheritEnv: inheritEnvOf(oversight.policy.layers, name),
    });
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

  protected rows(width: number): Line[] {
    return reviewRows(this.#review, width);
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
    const obstacle = !this.isRead && "There is more to read before you approve. Press Space or ↓.";
    return [
      [
        { keys: ["y", "Y"], label: "Approve", obstacle, run: decide(approve) },
        { keys: ["x"], label: "Reject", run: decide(this.#verdicts.reject) },
        { keys: ["escape", "n", "N", "q", "left"], label: "Not now", run: () => panel.close(this) },
      ],
    ];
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
