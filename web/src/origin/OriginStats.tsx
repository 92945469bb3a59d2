import { addressHints, isOverruled, reasonOf, verdictOf } from "../api/origins";
import type { Origin, OriginEntry, Pop } from "../api/types";
import { count, someOf } from "../ui/format";
import { Stat, Stats } from "../ui/parts";

const POOL = "Its addresses are in different places";
const SOURCES: Record<string, string> = {
  bucket: "The bucket's region",
  range: "As its vendor lists it",
};

interface Props {
  origin: Origin;
  entry?: OriginEntry;
  pops: Pop[];
}

export function OriginStats({ origin, entry, pops }: Props) {
  const cityOf = (name: string) => pops.find(({ pop }) => pop === name)?.city;
  const isSpread = origin.spread.length > 0;
  return (
    <Stats>
      <Stat label="Verdict" detail={describeSites(origin)}>
        {verdictOf(origin)}
      </Stat>
      <Stat label="Region" detail={describeRegion(origin, entry?.suggested_region)}>
        {origin.basis === "pool" ? "Several" : origin.region || "Unknown"}
      </Stat>
      <Stat
        label="Primary"
        tone={entry?.would_gain ? "warn" : undefined}
        detail={[cityOf(origin.primary), reasonOf(origin)].filter(Boolean).join(" · ")}
      >
        {isSpread ? count(origin.spread.length, "PoP") : origin.primary || "None"}
      </Stat>
      <Stat label="Fallback" detail={isSpread ? "Differs by edge" : cityOf(origin.fallback)}>
        {isSpread ? "Next nearest" : origin.fallback || "None"}
      </Stat>
    </Stats>
  );
}

function describeSites({ anycast, sites, front_door, basis }: Origin): string {
  if (basis === "pool") return "Of one of its addresses. The others may differ";
  if (anycast === "yes") return `Answers from at least ${sites} places`;
  if (front_door) return "Its vendor lists it as global";
  return anycast === "no" ? "One place fits every round trip" : "Too few PoPs have reached it";
}

function describeRegion(origin: Origin, suggested?: string): string {
  const { basis, region, reasons } = origin;
  const unused = isOverruled(origin) ? ", which is not in force" : "";
  if (basis !== "pool" && reasons.region_source === "hint") return `From the hint${unused}`;
  if (basis !== "pool" && reasons.region_source === "address-hint") {
    const addresses = addressHints(origin).filter((hint) => hint.region === region);
    return `Inherited from the hint on ${someOf(
      addresses.map((hint) => hint.origin),
      3,
    )}${unused}`;
  }
  const source = basis === "pool" ? POOL : SOURCES[reasons.region_source];
  const hints = reasons.hints.map(
    (hint) =>
      `${hint.origin} has a hint for ${hint.region}${hint.in_force ? "" : ", not in force"}`,
  );
  const facts = [source, ...hints].filter(Boolean);
  if (facts.length > 0) return facts.join(". ");
  return suggested ? `Suggested: ${suggested}` : "No hint";
}
