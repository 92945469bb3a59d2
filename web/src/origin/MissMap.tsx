import { useMemo, useState } from "preact/hooks";
import { addressHints, nameOf } from "../api/origins";
import type { Explanation, OriginEntry, Pop, Region } from "../api/types";
import { useSession } from "../app/session";
import { NO_HINT } from "../hint/choices";
import { Legend } from "../map/Legend";
import { WorldMap } from "../map/WorldMap";
import { Card } from "../ui/Card";
import { someOf } from "../ui/format";
import { Select } from "../ui/inputs";
import { Loaded } from "../ui/states";
import { popOption } from "../ui/tiers";
import { useResource } from "../ui/useResource";
import { Journey } from "./Journey";
import { drawScene, LEGEND, tellingEdge } from "./scene";

interface Props {
  zone: string;
  entry: OriginEntry;
  why: Explanation;
  pops: Pop[];
  regions: Region[];
  triedRegion?: string;
  onTryRegion(region: string): void;
}

/** The path of a miss from one edge, with no hint and with one. Trying a region saves nothing. */
export function MissMap({ zone, entry, why, pops, regions, triedRegion, onTryRegion }: Props) {
  const { api } = useSession();
  const [edge, setEdge] = useState(() => tellingEdge(pops));
  const { origin, hint, would_gain, suggested_region } = entry;
  const region = triedRegion ?? (hint || (would_gain ? suggested_region : NO_HINT));

  const routes = useResource(`${edge} ${region} ${JSON.stringify(origin)}`, async () => {
    const routeWith = async (region: string) =>
      (await api.preview(zone, [nameOf(origin)], region, edge))[0]?.then;
    const [before, after] = await Promise.all([
      routeWith(NO_HINT),
      region === NO_HINT ? undefined : routeWith(region),
    ]);
    return { before, after };
  });

  // Without a hint of its own, a hostname still follows that of its address.
  const inherited = addressHints(origin).map((hint) => hint.origin);
  const inherits = inherited.length > 0;
  const baseline = inherits
    ? `With the ${inherited.length === 1 ? "hint" : "hints"} on ${someOf(inherited, 3)}`
    : "With no hint";

  // A pool is in several places, and its region is only that of one member.
  const place = region || (origin.basis === "pool" ? "" : origin.region);
  const server = regions.find((candidate) => candidate.region === place);
  const scene = useMemo(
    () => drawScene({ why, pops, edge, server, ...routes.value }),
    [why, pops, edge, server, routes.value],
  );

  return (
    <Card
      title="The path of a miss"
      tools={
        <div class="row inline-fields">
          <Select label="From edge" options={pops.map(popOption)} value={edge} onChange={setEdge} />
          <Select
            label="Try a hint"
            options={[
              { value: NO_HINT, text: inherits ? "Inherited" : "None" },
              ...regions.map(regionOption),
            ]}
            value={region}
            onChange={onTryRegion}
          />
        </div>
      }
    >
      <WorldMap description="A world map of the PoPs, and the path of a miss" scene={scene} />
      <Legend keys={LEGEND} scene={scene}>
        {region !== hint && "A preview: nothing is saved."}
      </Legend>
      <div class="journeys">
        <Loaded resource={routes} what="the path">
          {({ before, after }) => (
            <>
              {before && (
                <Journey look="before" title={baseline} isNow={!hint} edge={edge} plan={before} />
              )}
              {after && (
                <Journey
                  look="after"
                  title={`With ${region}`}
                  isNow={region === hint}
                  edge={edge}
                  plan={after}
                />
              )}
            </>
          )}
        </Loaded>
      </div>
    </Card>
  );
}

function regionOption({ region, city }: Region) {
  return { value: region, text: city ? `${region} · ${city}` : region };
}
