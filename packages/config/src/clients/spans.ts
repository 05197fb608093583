import type { Draft } from "./format.js";

/** A stretch of a file's text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Where one entry stands. Only TOML can spread it over several spans. */
export interface EntrySpans {
  readonly spans: readonly Span[];
  /** A text for each span, such that together they say `entry`. */
  write(entry: Draft): string[];
  /** Like `write`, for an entry that is not being put aside: its comments stay, at its top. */
  update(entry: Draft): string[];
  /** A text for each span, such that the entry is again what `pieces` were cut from. */
  restore(pieces: readonly string[]): string[];
}
