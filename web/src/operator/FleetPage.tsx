import { useSession } from "../app/session";
import { number } from "../ui/format";
import { PageHeader } from "../ui/PageHeader";
import { Stat, Stats } from "../ui/parts";
import { Loaded } from "../ui/states";
import { useResource } from "../ui/useResource";
import { Alerts } from "./Alerts";
import { readAgents } from "./agents";
import { FleetMap } from "./FleetMap";
import { PopsTable } from "./PopsTable";
import { ProbeAge } from "./ProbeAge";

export function FleetPage() {
  const { api } = useSession();
  const fleet = useResource(
    "fleet",
    () => Promise.all([api.pops(), api.status(), api.health(), readAgents(api)]),
    { live: true },
  );
  return (
    <>
      <PageHeader title="Fleet" summary="Which PoPs can be upper tiers, and what each carries." />
      <Loaded resource={fleet} what="the fleet">
        {([pops, status, health, agents]) => {
          const up = pops.filter(({ state }) => state === "up").length;
          const suspects = pops.filter(({ suspect }) => suspect).length;
          const lagging = agents.filter(({ lags }) => lags).length;
          const drained = pops.filter(({ state }) => state === "drained").length;
          return (
            <>
              <Alerts status={status} health={health} />
              <Stats>
                <Stat
                  label="PoPs up"
                  tone={up + drained < pops.length ? "warn" : undefined}
                  detail={drained > 0 ? `${number(drained)} drained` : undefined}
                >
                  {number(up)} of {number(pops.length)}
                </Stat>
                <Stat label="Suspect locations" tone={suspects > 0 ? "warn" : undefined}>
                  {number(suspects)}
                </Stat>
                <Stat label="Agents that lag" tone={lagging > 0 ? "warn" : undefined}>
                  {agents.length > 0
                    ? `${number(lagging)} of ${number(agents.length)}`
                    : "No agents"}
                </Stat>
                <ProbeAge status={status} />
              </Stats>
              <FleetMap pops={pops} />
              <PopsTable pops={pops} outages={health.outages} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
