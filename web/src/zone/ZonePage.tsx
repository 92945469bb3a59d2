import { useState } from "preact/hooks";
import { isOverruled } from "../api/origins";
import type { OriginEntry } from "../api/types";
import { links } from "../app/routes";
import { useSession } from "../app/session";
import { number } from "../ui/format";
import { JumpForm } from "../ui/inputs";
import { PageHeader } from "../ui/PageHeader";
import { Stat, Stats } from "../ui/parts";
import { Empty, Loaded } from "../ui/states";
import type { Resource } from "../ui/useResource";
import { type Filter, GROUPS } from "./filter";
import { OriginsTable } from "./OriginsTable";
import { PurgeDialog, type SentPurge } from "./PurgeDialog";
import { PurgeProgress } from "./PurgeProgress";
import { Switches } from "./Switches";

interface Props {
  zone: string;
  entries: Resource<OriginEntry[]>;
}

export function ZonePage({ zone, entries }: Props) {
  const { isOperator } = useSession();
  const [isPurging, setPurging] = useState(false);
  const [purge, setPurge] = useState<SentPurge>();
  return (
    <>
      <PageHeader
        title={`Origins of ${zone}`}
        summary="Which PoP fetches from each origin when an edge misses."
        parent={isOperator ? { title: "Zones", href: links.section("zones") } : undefined}
      >
        <JumpForm label="Any IP address" verb="Look up" linkTo={(ip) => links.origin(zone, ip)} />
        <a href={links.traffic(zone)}>Traffic</a>
        {entries.value?.some(({ origin }) => origin.hostname) && (
          <button type="button" onClick={() => setPurging(true)}>
            Purge
          </button>
        )}
      </PageHeader>
      {isPurging && <PurgeDialog zone={zone} onSent={setPurge} onClose={() => setPurging(false)} />}
      {purge && (
        <PurgeProgress
          key={purge.version}
          zone={zone}
          purge={purge}
          onDismiss={() => setPurge(undefined)}
        />
      )}
      <Loaded resource={entries} what="the origins">
        {(entries) => (
          <>
            {entries.length > 0 && <Summary entries={entries} />}
            <Switches zone={zone} />
            {entries.length > 0 ? (
              <OriginsTable zone={zone} entries={entries} />
            ) : (
              <NoOrigins zone={zone} />
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

function Summary({ entries }: { entries: OriginEntry[] }) {
  const sizeOf = (group: Filter["group"]) => entries.filter(GROUPS[group]).length;
  const needy = sizeOf("Needs a hint");
  const overruled = entries.filter(({ origin }) => isOverruled(origin)).length;
  return (
    <Stats>
      <Stat label="Origins" detail="Registered, hinted or probed">
        {number(entries.length)}
      </Stat>
      <Stat
        label="Would gain from a hint"
        tone={needy > 0 ? "warn" : "good"}
        detail={needy > 0 ? "Spread over several PoPs for now" : "Nothing to do"}
      >
        {number(needy)}
      </Stat>
      <Stat label="Anycast" detail="Round trips cannot place these">
        {number(sizeOf("Anycast"))}
      </Stat>
      <Stat
        label="Hinted"
        detail={overruled > 0 ? `${number(overruled)} not in force` : "Placed in a region by you"}
      >
        {number(sizeOf("Hinted"))}
      </Stat>
    </Stats>
  );
}

function NoOrigins({ zone }: { zone: string }) {
  return (
    <div class="card">
      <Empty title="This zone has no origins yet">
        <p>
          Look up an address above to see where its misses go and give it a hint, or register one:
        </p>
        <code>uptier origin set HOSTNAME ADDRESS --zone {zone}</code>
      </Empty>
    </div>
  );
}
