import {
  definitionReferences,
  type EntryContent,
  type InheritEnv,
  namesInCommand,
  type RemoteDefinition,
} from "@mcpyard/config";
import { printable, shellQuote } from "@mcpyard/core";
import { isSecretName, maskDefinition } from "@mcpyard/core/secrets";

/**
 * What an entry will run and send, as lines for a person to judge. They are escaped for a terminal,
 * and only sign-in secrets are masked, since an `env` value can be code. `granted` is what a policy passes to it.
 */
export function describeEntry(
  { definition, extras }: EntryContent,
  folder: string,
  granted: InheritEnv = [],
): string[] {
  const rows: [label: string, text: string | undefined | false][] = [];
  const variables = (keys?: string[]) =>
    [
      ...new Set(
        definitionReferences(definition)
          .filter(({ kind, path }) => kind !== "builtin" && (!keys || keys.includes(path[0] ?? "")))
          .map(({ name }) => name),
      ),
    ].join(", ");
  const where = definition.cwd === undefined ? folder : `${definition.cwd} (from ${folder})`;

  if (definition.type === "stdio") {
    rows.push(["Runs", [definition.command, ...definition.args].map(shellQuote).join(" ")], ["In", where]);
    for (const [name, value] of Object.entries(definition.env))
      rows.push(["Sets", `${name}=${shellQuote(value)}`]);
    // As in `docker run -e NAME`, which gets the variable too.
    const bare = [...namesInCommand(definition.args.join(" ").replace(/\$\{[\w:]+\}/g, ""))].filter(
      (word) => isSecretName(word) && word === word.toUpperCase(),
    );
    rows.push(["Env file", definition.envFile], ["Reads", [variables(), ...bare].filter(Boolean).join(", ")]);
    rows.push(["Access", "runs as you, with your files"]);
  } else {
    const { headersHelper: helper, oauth } = definition;
    rows.push(["Connects", `${definition.url} (${definition.type})`]);
    for (const [name, value] of Object.entries(definition.headers))
      rows.push(["Header", `${name}: ${value}`]);
    const sent = variables(["url", "headers"]);
    rows.push(["Sends", sent && `${sent} to ${originOf(definition)}`]);
    if (helper) {
      const expanded = new Set(helper.match(/(?<=\$\{?(env:)?)(?!env:)[A-Za-z_]\w*/g));
      const named = [...namesInCommand(helper)].filter(
        (word) => expanded.has(word) || (isSecretName(word) && word === word.toUpperCase()),
      );
      rows.push(["Runs", `${helper} (headersHelper, in a shell)`], ["In", where]);
      rows.push(["Sends", `what the helper prints to ${originOf(definition)}`], ["Reads", named.join(", ")]);
    }
    rows.push(["TLS", definition.tls && JSON.stringify(definition.tls)]);
    rows.push(["OAuth", oauth && JSON.stringify(oauth, maskByName)]);
    const secrets = [
      variables(["oauth"]),
      oauth?.clientSecretFile && `the file ${oauth.clientSecretFile}`,
      oauth?.privateKeyFile && `proof of the key in ${oauth.privateKeyFile}`,
    ].filter(Boolean);
    rows.push([
      "Sends",
      secrets.length > 0 && `${secrets.join(" and ")} to the authorization server that it names`,
    ]);
  }
  // A remote entry has no process to inherit anything, but for its helper.
  const byPolicy = (definition.type === "stdio" || definition.headersHelper) && inherited(granted);
  rows.push(
    ["Inherits", inherited(definition.inheritEnv)],
    ["Inherits", byPolicy && `${byPolicy}, by your policy for this name`],
  );
  const { timeout, alwaysLoad, disabled, includeTools, excludeTools } = definition;
  const options = JSON.stringify({ timeout, alwaysLoad, disabled, includeTools, excludeTools });
  rows.push(["Options", options !== "{}" && options], ["Ignored", Object.keys(extras).join(", ")]);
  // A long run of spaces could push the rest of a value out of sight.
  const visible = (text: string) => printable(text).replace(/\s{8,}/g, (run) => `<${run.length} spaces>`);
  return rows.flatMap(([label, text]) => (text ? `${label.padEnd(10)}${visible(text)}` : []));
}

function inherited(variables: InheritEnv | undefined): string {
  return variables === true ? "every secret in your environment" : (variables || []).join(", ");
}

/** A reference stays as written, so that the reader sees which variable is sent. */
function maskByName(key: string, value: unknown): unknown {
  return typeof value === "string" && isSecretName(key) ? maskDefinition({ [key]: value })[key] : value;
}

/** The origin as a URL parser sees it, so that `https://trusted@other` cannot mislead. */
function originOf({ url }: RemoteDefinition): string {
  const authority = /^[^/]*[/\\]*[^/]*/.exec(url)?.[0] ?? url;
  return authority.includes("${") || !URL.canParse(url)
    ? `${url} (variables decide the host)`
    : new URL(url).origin;
}
