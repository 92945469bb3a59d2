import { describeTiers } from "../api/origins";
import type { OriginEntry, Region } from "../api/types";
import { count } from "../ui/format";
import { groupBy } from "../ui/groupBy";
import { compare } from "../ui/Table";

/** The region of an origin that has no hint, here as in the API. */
export const NO_HINT = "";

export interface Choice {
  region: string;
  title: string;
  place: string;
  tiers: string;
  /** Why it is at the top of the list, if it is. */
  tag?: "Suggested" | "Current";
  note?: string;
}

/** The suggested regions, then those in use and a way to remove them, then all the rest. */
export function choicesFor(targets: OriginEntry[], regions: Region[]): Choice[] {
  const rest = new Map(regions.map((region) => [region.region, toChoice(region)]));
  const top: Choice[] = [];
  function promote(region: string, tag: Choice["tag"], note?: string) {
    const choice = rest.get(region);
    if (choice) top.push({ ...choice, tag, note });
    rest.delete(region);
  }

  for (const [region, entries] of groupBy(targets, (entry) => entry.suggested_region)) {
    const note =
      entries.length === targets.length
        ? entries[0].suggestion_reason
        : `Suggested for ${count(entries.length, "origin")} of ${targets.length}.`;
    promote(region, "Suggested", note);
  }
  for (const [region] of groupBy(targets, (entry) => entry.hint)) promote(region, "Current");
  if (targets.some((entry) => entry.hint)) {
    top.push({ region: NO_HINT, title: "No hint", place: "Let uptier decide", tiers: "" });
  }
  return [...top, ...[...rest.values()].sort((a, b) => compare(a.region, b.region))];
}

/** What to have chosen at first, so that taking a suggestion is one click. */
export function obviousChoice(targets: OriginEntry[]): string | undefined {
  const regions = new Set(targets.map((entry) => entry.hint || entry.suggested_region));
  return (regions.size === 1 && [...regions][0]) || undefined;
}

/** The one region that `query` names in full, with or without its vendor. */
export function regionNamed(query: string, choices: Choice[]): string | undefined {
  const name = query.trim().toLowerCase();
  const named = choices.filter(({ region }) => region === name || region.endsWith(`:${name}`));
  return name && named.length === 1 ? named[0]?.region : undefined;
}

function toChoice(region: Region): Choice {
  const { region: name, city, country } = region;
  const place = [...new Set([city, country])].filter(Boolean).join(", ");
  return { region: name, title: name, place, tiers: describeTiers(region) };
}
