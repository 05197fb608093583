// Apart from the code that reads archives, so that our public types do not need yauzl's.

/** What an archive holds. Every path is relative, normalised and inside the bundle. */
export interface Contents {
  readonly files: ReadonlySet<string>;
  /** Parents come before their children. */
  readonly folders: ReadonlySet<string>;
  /** Each link's target. */
  readonly links: ReadonlyMap<string, string>;
  readonly bytes: number;
  readonly manifest: Buffer;
}

/** How much of a plan's `files` and `bytes` is unpacked. */
export interface Progress {
  readonly files: number;
  readonly bytes: number;
}

/** Who hears of an install's progress, and how to cancel it. */
export interface UnpackOptions {
  /** Called as files are unpacked. */
  onProgress?(progress: Progress): void;
  signal?: AbortSignal;
}

/** What an archive supplied: each file's and link's path, with a mark that changes with its content. */
export type Supplied = ReadonlyMap<string, string>;

export const fileMark = (crc: number, size: number) => `${crc.toString(16)}:${size}`;
export const linkMark = (target: string) => `>${target}`;
