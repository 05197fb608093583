import { usageError } from "../../command.js";

const UNIT_MS = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const SPAN =
  /(\d+(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)(?![a-z]) ?/g;
const MOMENT = /^(\d{4})-(\d\d)-(\d\d)(?:[t ](\d\d?):(\d\d)(:\d\d(?:\.\d+)?)? ?(z|[+-]\d\d:?\d\d)?)?$/;

/** The moment that `--since` names. Without a zone, a date or a time is on this machine's clock. */
export function parseSince(typed: string, now = new Date()): Date {
  const date = momentOf(typed.trim().toLowerCase(), now);
  if (date && !Number.isNaN(date.getTime())) return date;
  throw usageError(
    "--since takes a span such as 15m, 2h or 3d, today, yesterday, 14:30, or 2027-01-31 14:30",
  );
}

function momentOf(text: string, now: Date): Date | undefined {
  const dayAt = (daysAgo: number, ...clock: number[]) =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo, ...clock);
  if (text === "today" || text === "yesterday") return dayAt(text === "today" ? 0 : 1);
  if (/^([01]?\d|2[0-3])(:[0-5]\d){1,2}$/.test(text)) {
    const clock = text.split(":").map(Number);
    return dayAt(dayAt(0, ...clock) > now ? 1 : 0, ...clock);
  }
  const [, year, month, day, hour = "0", minute = "00", seconds = "", zone = ""] = MOMENT.exec(text) ?? [];
  if (year) {
    // Dates roll over by themselves, which would make 30 February a day in March.
    if (new Date(`${year}-${month}-${day}`).getUTCDate() !== Number(day)) return undefined;
    return new Date(
      `${year}-${month}-${day}T${hour.padStart(2, "0")}:${minute}${seconds}${zone.toUpperCase()}`,
    );
  }
  let ms = 0;
  const rest = text.replace(SPAN, (_, count: string, unit: string) => {
    ms += Number(count) * UNIT_MS[unit[0] as keyof typeof UNIT_MS];
    return "";
  });
  return rest !== text && (rest === "" || rest === "ago")
    ? new Date(Math.max(now.getTime() - ms, 0))
    : undefined;
}
