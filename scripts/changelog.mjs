const TITLE = "# Changelog";
const UNHEADED = "### Changes";

/**
 * A changelog with a new release on top. Text under the same `###` heading in several changesets is
 * brought together, and headings that begin with "Upgrading" come first.
 */
export function withRelease(changelog, version, changesets) {
  const sections = new Map();
  for (const changeset of changesets) {
    const summary = changeset.replaceAll("\r\n", "\n").replace(/^---\n(.*\n)*?---\n/, "");
    const parts = [UNHEADED, ...summary.split(/^(### .*)$/m)].map((part) => part.trim());
    for (let at = 0; at < parts.length; at += 2) {
      const [heading, text] = parts.slice(at);
      if (text) sections.set(heading, [...(sections.get(heading) ?? []), text]);
    }
  }
  const rank = ([heading]) => (heading.startsWith("### Upgrading") ? 0 : 1);
  const body = [...sections].sort((a, b) => rank(a) - rank(b)).flat(2);
  const earlier = changelog.replace(TITLE, "").trim();
  return `${[TITLE, `## ${version}`, ...body, earlier].filter(Boolean).join("\n\n")}\n`;
}
