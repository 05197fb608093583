/** The first line of a description that has any text. */
export function firstLine(text = ""): string {
  return /\S[^\r\n]{0,400}/.exec(text)?.[0] ?? "";
}

/** `path [head] [tail]`. */
export function argumentNames(names: string[], required: readonly string[]): string {
  return names.map((name) => (required.includes(name) ? name : `[${name}]`)).join(" ");
}
