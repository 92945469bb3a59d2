const NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

export function number(value: number): string {
  return NUMBER.format(value);
}

export function count(value: number, one: string, many = `${one}s`): string {
  return `${number(value)} ${value === 1 ? one : many}`;
}

export function milliseconds(value: number): string {
  const decimals = value < 1 ? 2 : value < 10 ? 1 : 0;
  return `${value.toFixed(decimals)} ms`;
}

export function kilometres(value: number): string {
  return `${number(Math.round(value))} km`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function ago(seconds: number): string {
  return seconds < 10 ? "just now" : `${duration(seconds)} ago`;
}

export function duration(seconds: number): string {
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 2 * 86400) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86400)} days`;
}

/** Only a plain word gets a capital. A hostname, a region or a node's name keeps its case. */
export function capitalise(text: string): string {
  return /^[a-z]+($|[ ,])/.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}

/** Such as "FRA, LHR and 7 more". */
export function someOf(names: string[], most = 10): string {
  const listed = names.slice(0, most).join(", ");
  return names.length > most ? `${listed} and ${number(names.length - most)} more` : listed;
}

/** The cause of a plan's version, in which a zone's switch has its name in the API. */
export function describeCause(cause: string): string {
  return capitalise(cause.replace(/^([a-z]+)_([a-z]+ (on|off) in zone )/, "$1 $2"));
}
