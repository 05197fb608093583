import { entryJson, parseEntry, type ValidEntry } from "@mcpyard/config";
import type { App } from "@mcpyard/core";
import { literalSecrets } from "@mcpyard/core/secrets";
import type { ServerStatus } from "@mcpyard/trust";
import { fixBy } from "../fix.js";
import type { Finding } from "../report.js";
import { findingOf } from "./files.js";

/** What can be told of an entry without running it. */
export function checkEntry(status: ServerStatus, app: App): Finding[] {
  if (status.state === "invalid")
    return [findingOf("entry-invalid", status.entry.problem, "Correct the entry, or remove it.")];
  const { entry } = status;
  return [...checkState(status, app), ...checkKeys(entry, app), ...checkSecrets(entry)];
}

function checkState(status: ServerStatus, app: App): Finding[] {
  const { name, scope } = status.entry;
  switch (status.state) {
    case "pending": {
      const message = "is pending approval, so it was not started";
      return [
        { kind: "pending", severity: "warning", message, ...fixBy({ action: "approve", server: name }, app) },
      ];
    }
    case "rejected": {
      const message = "was rejected for this project";
      return [
        { kind: "rejected", severity: "info", message, ...fixBy({ action: "approve", server: name }, app) },
      ];
    }
    case "disabled":
      return [
        {
          kind: "disabled",
          severity: "info",
          message: "is disabled",
          ...fixBy({ action: "enable", server: name }, app),
        },
      ];
    case "shadowed": {
      const { by, entry } = status;
      const isCopy = !by.problem && by.digest() === entry.digest();
      const place = [by.source, by.line()].filter(Boolean).join(":");
      return [
        {
          kind: "shadowed",
          severity: isCopy ? "info" : "warning",
          message: `its ${scope} entry is shadowed by ${isCopy ? "an identical" : "a different"} ${by.scope} entry (${place})`,
          fix: "Remove or rename one of the two.",
        },
      ];
    }
    default:
      return [];
  }
}

function checkKeys(entry: ValidEntry, app: App): Finding[] {
  // Only a fresh parse says which key each warning is about.
  const warnedKeys = entry.warnings.length > 0 ? parseEntry(entryJson(entry)).warnings : [];
  const keyOf = (message: string) => warnedKeys.find((warning) => warning.message === message)?.path[0];
  const findings = entry.warnings.map((warning) =>
    keyOf(warning.message) === "timeout"
      ? findingOf("timeout-ignored", warning, 'Give "timeout" in milliseconds, 1000 or more.')
      : findingOf("entry-warning", warning, "Edit the entry."),
  );
  const unused = Object.keys(entry.extras).filter((key) => !warnedKeys.some(({ path }) => path[0] === key));
  // Claude's own keys are no concern of someone who only syncs from it.
  if (unused.length > 0 && entry.scope !== "claude") {
    findings.push({
      kind: "keys-ignored",
      severity: "info",
      message: `has keys that ${app.name} does not use: ${unused.join(", ")}`,
      fix: "Remove them, unless another client reads them.",
    });
  }
  return findings;
}

function checkSecrets(entry: ValidEntry): Finding[] {
  const places = entry.scope === "project" ? literalSecrets(entryJson(entry)) : [];
  if (places.length === 0) return [];
  return [
    {
      kind: "literal-secret",
      severity: "error",
      message: `holds a literal secret in ${places.join(", ")}, and .mcp.json is shared`,
      fix: "Replace it with a variable, as ${NAME}. If it was ever committed, revoke it.",
    },
  ];
}
