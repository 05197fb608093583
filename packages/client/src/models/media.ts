/** What a model can be sent besides text. */
export interface MediaOptions {
  /**
   * The media types that the model takes in a tool's result, such as `audio/*`. Give `[]` for a model or an
   * API that takes only text. Default: PNG, JPEG, GIF, WebP and, except in LangChain, PDF.
   */
  accepts?: readonly string[];
  /** The largest image or file, as base64. Default: 5 MiB, above which Anthropic refuses the whole request. */
  maxMediaBytes?: number;
}

/** How the usual types begin. Servers mislabel them, and an API refuses a request that holds one such. */
const SIGNATURES = {
  "image/png": /^\x89PNG/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "application/pdf": /^%PDF-/,
};

export const USUAL_MEDIA = Object.keys(SIGNATURES);

export const USUAL_IMAGES = USUAL_MEDIA.filter((type) => type.startsWith("image/"));

export const MAX_MEDIA_BYTES = 5 * 2 ** 20;

const UNKNOWN = "application/octet-stream";

/** The type that the bytes show, or else the one that the server gave. */
export function mediaTypeOf(bytes: Buffer, label = UNKNOWN): string {
  const start = bytes.toString("latin1", 0, 12);
  const shown = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start));
  const given = label.replace(/;.*/s, "").trim().toLowerCase();
  return shown?.[0] ?? (USUAL_MEDIA.includes(given) || given === "" ? UNKNOWN : given);
}

export function isTextType(mediaType: string): boolean {
  return /^text\/|[/+](json|xml|yaml|javascript)$/.test(mediaType);
}

/** OpenAI takes no file without a name. */
export function fileNameOf(mediaType: string): string {
  return `result.${mediaType.replace(/^.*\W/s, "")}`;
}
