/** Whether a name stands in broken JSON as a whole word, however it is quoted or escaped. */
export function mentions(text: string, name: string): boolean {
  const plain = text.replace(
    /\\u([\da-f]{4})|\\(["/\\])/gi,
    (_, code, sign) => sign ?? String.fromCharCode(Number.parseInt(code, 16)),
  );
  const isInWord = (index: number) => /[\w/@-]/.test(plain[index] ?? "");
  for (let at = plain.indexOf(name); at !== -1 && name !== ""; at = plain.indexOf(name, at + 1))
    if (!isInWord(at - 1) && !isInWord(at + name.length)) return true;
  return false;
}
