import {
  addressHints,
  describeReason,
  hidesItsServer,
  isOverruled,
  nameOf,
  verdictOf,
} from "../api/origins";
import type { OriginEntry } from "../api/types";
import { count } from "../ui/format";
import { search } from "../ui/search";
import { compare } from "../ui/Table";

export const GROUPS = {
  All: () => true,
  "Needs a hint": (entry: OriginEntry) => entry.would_gain,
  Anycast: (entry: OriginEntry) => hidesItsServer(entry.origin),
  Hinted: (entry: OriginEntry) => entry.origin.reasons.hints.length > 0,
};

export interface Filter {
  group: keyof typeof GROUPS;
  query: string;
}

export const NO_FILTER: Filter = { group: "All", query: "" };

export function applyFilter(
  entries: OriginEntry[],
  { group, query }: Filter,
  addresses?: Map<string, string[]>,
): OriginEntry[] {
  return search(entries.filter(GROUPS[group]), query, (entry) =>
    textOf(entry, addresses?.get(entry.origin.hostname)),
  );
}

function textOf(entry: OriginEntry, addresses: string[] = []): string {
  const { origin, hint, suggested_region } = entry;
  return [
    nameOf(origin),
    ...addresses,
    verdictOf(origin),
    hint || origin.region || (suggested_region && `Suggested ${suggested_region}`),
    ...(hint ? [] : addressHints(origin)).map((on) => `Inherited from ${on.origin} ${on.region}`),
    isOverruled(origin) ? "Not in force" : "",
    origin.primary,
    origin.fallback,
    origin.spread.length > 0 ? count(origin.spread.length, "PoP") : "",
    ...origin.spread,
    describeReason(entry),
    ...origin.warnings.map((warning) => `Warning: ${warning}`),
  ].join(" ");
}

/** Those that would gain from a hint, then those with a warning, then the rest, each by name. */
export function byUrgency(entries: OriginEntry[]): OriginEntry[] {
  const rank = ({ would_gain, origin }: OriginEntry) =>
    would_gain ? 0 : origin.warnings.length > 0 ? 1 : 2;
  return [...entries].sort(
    (a, b) => rank(a) - rank(b) || compare(nameOf(a.origin), nameOf(b.origin)),
  );
}
