// What the API's answers about an origin mean, in the words that the dashboard uses.

import type { HintUse, Origin, OriginEntry, Reasons, Tiers } from "./types";

export function nameOf(origin: Origin): string {
  return origin.hostname || origin.ip;
}

/** Round trips to such an address end at a front end, so they cannot place its server. */
export function hidesItsServer(origin: Origin): boolean {
  return origin.anycast === "yes" || origin.front_door;
}

export function ownHint(origin: Origin): HintUse | undefined {
  return origin.reasons.hints.find((hint) => hint.origin === nameOf(origin));
}

/** A hostname with no hint of its own follows these. */
export function addressHints(origin: Origin): HintUse[] {
  return origin.reasons.hints.filter((hint) => hint.origin !== nameOf(origin));
}

/** It has a hint, its own or an address's, and yet another rule chose its upper tiers. */
export function isOverruled({ reasons: { hints } }: Origin): boolean {
  return hints[0]?.in_force === false;
}

export function verdictOf(origin: Origin): string {
  if (origin.anycast === "yes") return "Anycast";
  if (origin.front_door) return "Front door";
  return origin.anycast === "no" ? "Unicast" : "Unknown";
}

const REASONS: Record<string, string> = {
  direct: "Tiered caching is off",
  parent: "Hand-picked parents",
  pin: "Pinned by the operator",
  hint: "Region hint",
  bucket: "The bucket's region",
  pool: "Best for the pool",
  probe: "Lowest round trip",
  "backend-probe": "Fastest first byte",
  range: "Listed in the region",
  spread: "Spread",
  refused: "Refused at the border",
};

export function reasonOf({ basis, reasons }: Tiers & { reasons?: Reasons }): string {
  if (reasons?.spread_by_choice) return "Smart topology is off";
  return REASONS[basis] ?? basis;
}

/** The reason, or that a hint is what the origin lacks. */
export function describeReason({ origin, would_gain }: OriginEntry): string {
  return would_gain ? "Spread for want of a hint" : reasonOf(origin);
}

export function describeTiers({ primary, fallback, spread }: Tiers): string {
  if (spread.length > 1) return `Spread over ${spread.length} PoPs`;
  const first = primary || spread[0];
  if (!first) return "No upper tier";
  return fallback ? `${first}, then ${fallback}` : first;
}
