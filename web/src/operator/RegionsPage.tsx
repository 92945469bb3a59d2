import { useState } from "preact/hooks";
import type { Region } from "../api/types";
import { useSession } from "../app/session";
import { count, number, percent } from "../ui/format";
import { PageHeader } from "../ui/PageHeader";
import { Badge, Bar, Detail, PopName, type Tone } from "../ui/parts";
import { SearchableTable } from "../ui/SearchableTable";
import { Empty, Loaded } from "../ui/states";
import { type Column, compare } from "../ui/Table";
import { Primary } from "../ui/tiers";
import { useResource } from "../ui/useResource";
import { PinDialog } from "./PinDialog";

const TALLIES_SHOWN = 4;

const BASES: Record<string, { text: string; tone: Tone }> = {
  pin: { text: "Pinned", tone: "info" },
  vote: { text: "Vote", tone: "good" },
  geography: { text: "Geography", tone: "neutral" },
  spread: { text: "Spread", tone: "warn" },
};

export function RegionsPage() {
  const { api } = useSession();
  const regions = useResource("regions", async () => byEvidence(await api.regions()), {
    live: true,
  });
  const [pinning, setPinning] = useState<string>();

  const columns: Column<Region>[] = [
    {
      title: "Region",
      kind: "name",
      sortBy: ({ region }) => region,
      cell: ({ region, city, country }) => (
        <>
          {region}
          <Detail>{[...new Set([city, country])].filter(Boolean).join(", ")}</Detail>
        </>
      ),
    },
    { title: "Rests on", sortBy: ({ basis }) => basis, cell: (region) => <Basis {...region} /> },
    { title: "Primary", sortBy: (r) => r.primary, cell: (region) => <Primary tiers={region} /> },
    { title: "Fallback", sortBy: (r) => r.fallback, cell: (r) => <PopName name={r.fallback} /> },
    { title: "Ballots", kind: "number", sortBy: (r) => r.ballots, cell: (r) => number(r.ballots) },
    { title: "Tallies", kind: "prose", cell: (region) => <Tallies {...region} /> },
    {
      title: "Actions",
      kind: "actions",
      cell: ({ region }) => (
        <button type="button" onClick={() => setPinning(region)}>
          Pin
        </button>
      ),
    },
  ];

  return (
    <>
      <PageHeader
        title="Regions"
        summary="Probed subnets vote for their best PoPs. With too few ballots, geography decides."
      />
      <Loaded resource={regions} what="the regions">
        {(regions) => (
          <SearchableTable
            title="Votes"
            searchLabel="Search regions"
            columns={columns}
            rows={regions}
            keyOf={({ region }) => region}
            textOf={(r) => [r.region, r.city, r.country, r.basis, r.primary, r.fallback].join(" ")}
            empty={<Empty title="The catalogue has no regions" />}
          />
        )}
      </Loaded>
      {pinning && <PinDialog target={{ region: pinning }} onClose={() => setPinning(undefined)} />}
    </>
  );
}

function byEvidence(regions: Region[]): Region[] {
  return [...regions].sort((a, b) => b.ballots - a.ballots || compare(a.region, b.region));
}

function Basis({ basis }: Region) {
  return <Badge tone={BASES[basis]?.tone}>{BASES[basis]?.text ?? basis}</Badge>;
}

function Tallies({ tallies, basis }: Region) {
  if (tallies.length === 0) return null;
  const total = tallies.reduce((sum, { weight }) => sum + weight, 0) || 1;
  const unlisted = tallies.length - TALLIES_SHOWN;
  return (
    <>
      {tallies.slice(0, TALLIES_SHOWN).map(({ pop, weight }) => (
        <span key={pop} class="figure tally" title={`Weight ${weight.toFixed(2)}`}>
          <span>
            {pop} {percent(weight / total)}
          </span>
          <Bar share={weight / total} tone={basis === "vote" ? "info" : "neutral"} />
        </span>
      ))}
      <Detail>{unlisted > 0 && `and ${count(unlisted, "more PoP")}`}</Detail>
    </>
  );
}
