/** Whether a key stands for many names: `*` is any run of characters, and `?` is any one. */
export function isPattern(key: string): boolean {
  return key.includes("*") || key.includes("?");
}

/** Not a regular expression, whose backtracking a server could feed with a long name. */
export function matchesPattern(pattern: string, name: string): boolean {
  let [inPattern, inName, lastStar, resumeAt] = [0, 0, -1, 0];
  while (inName < name.length) {
    if (pattern[inPattern] === "*") [lastStar, resumeAt] = [inPattern++, inName];
    else if (pattern[inPattern] === "?" || pattern[inPattern] === name[inName]) {
      inPattern++;
      inName++;
    } else if (lastStar < 0) return false;
    else [inPattern, inName] = [lastStar + 1, ++resumeAt];
  }
  while (pattern[inPattern] === "*") inPattern++;
  return inPattern === pattern.length;
}
