/** JSON has no comments, so people write them as keys: `"// note"`, `"_old"`, `"$schema"`, `"#"`. */
export function isCommentKey(key: string): boolean {
  return /^(\/\/|[_$#])/.test(key);
}
