// How the figures of traffic are written. A figure that is not known is a dash, and never a zero.

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];
const UNKNOWN = "–";

export function compact(value: number): string {
  return COMPACT.format(value);
}

export function share(value?: number): string {
  return value === undefined ? UNKNOWN : `${Number((value * 100).toFixed(1))}%`;
}

export function latency(value?: number): string {
  return value === undefined ? UNKNOWN : `${Number(value.toFixed(value < 10 ? 1 : 0))} ms`;
}

export function bytes(value: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(value, 1)) / 3), BYTE_UNITS.length - 1);
  return `${Number((value / 1000 ** power).toPrecision(3))} ${BYTE_UNITS[power]}`;
}

/** Days are in UTC, as the service's are. Shorter steps are in the browser's time zone. */
export function stepLabel(time: number, stepSeconds: number): string {
  const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  const options: Intl.DateTimeFormatOptions =
    stepSeconds >= 86400
      ? { month: "short", day: "numeric", timeZone: "UTC" }
      : { ...clock, weekday: stepSeconds >= 3600 ? "short" : undefined };
  return new Date(time).toLocaleString("en", options);
}
