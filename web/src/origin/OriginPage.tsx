import { useEffect, useState } from "preact/hooks";
import { nameOf, ownHint } from "../api/origins";
import type { Origin, OriginEntry } from "../api/types";
import { links } from "../app/routes";
import { useSession } from "../app/session";
import { HintButton } from "../hint/HintButton";
import { HintDialog } from "../hint/HintDialog";
import { PinDialog } from "../operator/PinDialog";
import { capitalise } from "../ui/format";
import { Notice } from "../ui/Notice";
import { PageHeader } from "../ui/PageHeader";
import { Loaded } from "../ui/states";
import { both, type Resource, useResource } from "../ui/useResource";
import { AnycastProof } from "./AnycastProof";
import { MissMap } from "./MissMap";
import { Moves } from "./Moves";
import { OriginStats } from "./OriginStats";
import { Reasons } from "./Reasons";
import { RoundTrips } from "./RoundTrips";

interface Props {
  zone: string;
  name: string;
  entries: Resource<OriginEntry[]>;
}

export function OriginPage({ zone, name, entries }: Props) {
  const { api, isOperator } = useSession();
  const [dialog, setDialog] = useState<"hint" | "pin">();
  const [triedRegion, setTriedRegion] = useState<string>();
  const explanation = useResource(name, () => api.explain(zone, name), { live: true });
  const atlas = useResource("atlas", () => Promise.all([api.pops(), api.regions()]));

  const why = explanation.value;
  const entry = why && entries.value && entryFor(why.origin, entries.value);
  const isBehind = Boolean(why && entries.value && disagrees(why.origin, entries.value));
  useEffect(() => {
    if (isBehind) entries.retry();
  }, [isBehind, why?.origin.basis, why?.origin.region]);
  const closeDialog = () => setDialog(undefined);

  return (
    <>
      <PageHeader title={name} parent={{ title: `Origins of ${zone}`, href: links.zone(zone) }}>
        {entry && isOperator && (
          <button type="button" onClick={() => setDialog("pin")}>
            Pin
          </button>
        )}
        {entry && <HintButton entry={entry} onClick={() => setDialog("hint")} />}
      </PageHeader>
      <Loaded resource={explanation} what="the origin">
        {(why) => (
          <>
            {why.origin.warnings.map((warning) => (
              <Notice key={warning} tone="warn">
                {capitalise(warning)}
              </Notice>
            ))}
            <OriginStats origin={why.origin} entry={entry} pops={atlas.value?.[0] ?? []} />
            <div class="columns">
              <div class="stack">
                <Loaded resource={both(atlas, entries)} what="the map">
                  {([[pops, regions], entries]) => (
                    <MissMap
                      zone={zone}
                      entry={entryFor(why.origin, entries)}
                      why={why}
                      pops={pops}
                      regions={regions}
                      triedRegion={triedRegion}
                      onTryRegion={setTriedRegion}
                    />
                  )}
                </Loaded>
                {why.origin.evidence && <AnycastProof evidence={why.origin.evidence} />}
              </div>
              <div class="stack beside">
                <Reasons text={why.text} />
                <Moves zone={zone} name={nameOf(why.origin)} />
              </div>
              <RoundTrips why={why} />
            </div>
          </>
        )}
      </Loaded>
      {entry && dialog === "hint" && (
        <HintDialog
          zone={zone}
          targets={[entry]}
          initialRegion={triedRegion}
          onSaved={() => setTriedRegion(undefined)}
          onClose={closeDialog}
        />
      )}
      {entry && dialog === "pin" && (
        <PinDialog target={{ zone, ip: nameOf(entry.origin) }} onClose={closeDialog} />
      )}
    </>
  );
}

function listingOf(origin: Origin, entries: OriginEntry[]): OriginEntry | undefined {
  return entries.find((entry) => nameOf(entry.origin) === nameOf(origin));
}

/** The explanation is live and the zone's list is not, so a change made elsewhere parts them. */
function disagrees(origin: Origin, entries: OriginEntry[]): boolean {
  const listed = listingOf(origin, entries)?.origin;
  if (!listed) return origin.basis === "hint";
  return listed.basis !== origin.basis || listed.region !== origin.region;
}

/** Any address has an answer, even one that the zone does not list. */
function entryFor(origin: Origin, entries: OriginEntry[]): OriginEntry {
  const listed = listingOf(origin, entries);
  const unlisted = { would_gain: false, suggested_region: "", suggestion_reason: "" };
  return { ...(listed ?? unlisted), origin, hint: ownHint(origin)?.region ?? "" };
}
