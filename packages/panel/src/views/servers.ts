import type { Connection } from "@mcpyard/client";
import { type App, counted, describeRemedy } from "@mcpyard/core";
import type { ServerStatus } from "@mcpyard/trust";
import type { Key } from "../terminal/keyboard.js";
import type { Size } from "../terminal/screen.js";
import { type Line, span, wrap } from "../terminal/text.js";
import type { Command, PanelControl, View } from "../view.js";
import { factRows } from "../widgets/facts.js";
import { Picker } from "../widgets/picker.js";
import { listWithPreview } from "../widgets/split.js";
import { accountFact } from "./account.js";
import { DetailsView } from "./details.js";
import { LogView } from "./log.js";
import { pinCommand } from "./pin.js";
import { connectionOf, idOf, start } from "./server.js";
import { changeCommands } from "./server-commands.js";
import { headerCounts, identityFacts, lastOutput, serverSummary, troubleFacts } from "./server-text.js";
import { signInCommands } from "./sign-in.js";
import { ToolsView } from "./tools.js";
import { policyFacts } from "./verdicts.js";

function noServers({ command }: App): string {
  if (!command) return "No servers yet. Add one, and it appears here.";
  return `No servers yet. Add one, and it appears here:\n\n  ${command} add NAME -- COMMAND [ARGS…]\n  ${command} add NAME URL`;
}

/** The first screen: every configured entry, with its state. */
export class ServersView implements View {
  readonly #panel: PanelControl;
  readonly #picker: Picker<ServerStatus>;
  readonly #startsServers: boolean;
  readonly #started = new WeakSet<Connection>();

  constructor(panel: PanelControl, startsServers: boolean) {
    const { yard } = panel;
    this.#panel = panel;
    this.#startsServers = startsServers;
    this.#picker = new Picker({
      items: () => yard.servers.statuses,
      id: idOf,
      name: ({ entry }) => entry.name,
      summary: (status) => serverSummary(status, connectionOf(yard, status)),
      searchText: ({ entry }) => entry.name,
    });
    this.onConfig();
  }

  onConfig(): void {
    const { yard } = this.#panel;
    for (const connection of this.#startsServers ? yard.connections() : []) {
      if (connection.state !== "idle" || this.#started.has(connection)) continue;
      this.#started.add(connection);
      this.#panel.background(start(yard, connection));
    }
  }

  title(): Line {
    const { yard } = this.#panel;
    return [
      span("MCP servers", "bold"),
      span("  "),
      ...headerCounts(yard.servers.statuses, yard.connections()),
    ];
  }

  body({ width, height }: Size): Line[] {
    const { yard } = this.#panel;
    const problems = this.#problemRows(width).slice(0, Math.floor(height / 2));
    if (yard.servers.statuses.length === 0)
      return problems.length > 0 ? problems : wrap(noServers(yard.options.app), width);
    const preview = (status: ServerStatus) => {
      const connection = connectionOf(yard, status);
      const trouble = [...troubleFacts(status, connection, yard.options.app), lastOutput(connection)];
      return factRows(
        [
          ...trouble,
          ...policyFacts(yard, status, connection),
          ...identityFacts(status, connection, yard.options.home),
          accountFact(this.#panel, status),
        ],
        width,
      );
    };
    return [
      ...problems,
      ...listWithPreview(this.#picker, { width, height: height - problems.length }, preview),
    ];
  }

  position(): string {
    return this.#picker.position();
  }

  commands(): Command[][] {
    const panel = this.#panel;
    const typing = this.#picker.typingCommands();
    const status = this.#picker.selected;
    const always: Command[] = [
      this.#picker.filterCommand(),
      { keys: ["q", "escape"], label: "Quit", run: () => panel.close(this) },
    ];
    if (typing || !status) return typing ?? [always];

    const connection = connectionOf(panel.yard, status);
    const showDetails = () => panel.open(new DetailsView(panel, status));
    const hasTools = connection && ["idle", "connecting", "connected"].includes(connection.state);
    const enter = hasTools
      ? { label: "View tools", run: () => panel.open(new ToolsView(panel, connection)) }
      : { label: "Details", run: showDetails };
    return [
      [{ keys: ["enter", "right"], ...enter }, ...changeCommands(panel, status)],
      [
        { keys: ["i"], label: "Info and stderr", run: showDetails },
        { keys: ["l"], label: "Log", run: () => panel.open(new LogView(panel, status.entry.name)) },
        pinCommand(panel, connection),
        ...signInCommands(panel, status),
        ...always,
      ],
    ];
  }

  onKey(key: Key): boolean {
    return this.#picker.onKey(key);
  }

  /** A file that cannot be read has no row of its own, and its servers would just be missing. */
  #problemRows(width: number): Line[] {
    const [first, ...others] = this.#panel.yard.servers.problems;
    if (!first) return [];
    const place = [first.source, first.line].filter(Boolean).join(":");
    const more =
      others.length > 0
        ? `\n…and ${counted(others.length, "more problem")}. ${describeRemedy({ action: "doctor" }, this.#panel.yard.options.app)}`
        : "";
    return [...wrap(`${place}: ${first.message}${more}`, width, { style: "red" }), []];
  }
}
