// The service's time. Ages are counted by it, since the browser's clock may be minutes off.

let aheadMs = 0;

/** Takes the `Date` header of an answer. */
export function setServiceTime(header: string | null) {
  const time = Date.parse(header ?? "");
  if (!Number.isNaN(time)) aheadMs = time - Date.now();
}

export function secondsSince(timestamp: string): number {
  return (Date.now() + aheadMs - Date.parse(timestamp)) / 1000;
}
