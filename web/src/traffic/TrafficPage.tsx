import { useState } from "preact/hooks";
import { links } from "../app/routes";
import { useSession } from "../app/session";
import { Card } from "../ui/Card";
import { Segments } from "../ui/inputs";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Loaded } from "../ui/states";
import { useResource } from "../ui/useResource";
import { TrafficCharts } from "./TrafficCharts";
import { Coverage, Totals } from "./TrafficSummary";
import { TrafficTables } from "./TrafficTables";

const PERIODS = ["1h", "3h", "24h", "3d", "7d", "30d"] as const;

/** The traffic of one zone, or with none, of the whole fleet. */
export function TrafficPage({ zone = "" }: { zone?: string }) {
  const { api } = useSession();
  const [since, setSince] = useState<(typeof PERIODS)[number]>("24h");
  const [pop, setPop] = useState("");
  const [hostname, setHostname] = useState("");
  const query = { zone, hostname, pop, since };
  const traffic = useResource(JSON.stringify(query), () => api.traffic(query), { live: true });
  const pops = useResource("pops", () => api.pops()).value ?? [];

  return (
    <>
      <PageHeader
        title={zone ? `Traffic of ${zone}` : "Traffic"}
        summary="What the caches counted, and how much of it reached the origins."
        parent={zone ? { title: `Origins of ${zone}`, href: links.zone(zone) } : undefined}
      >
        <div class="traffic-filters">
          <input
            type="search"
            aria-label="Hostname"
            placeholder="All hostnames"
            spellcheck={false}
            autocapitalize="off"
            onChange={(event) => setHostname(event.currentTarget.value.trim())}
            onInput={(event) => event.currentTarget.value || setHostname("")}
          />
          <select
            aria-label="PoP"
            value={pop}
            onChange={(event) => setPop(event.currentTarget.value)}
          >
            <option value="">All PoPs</option>
            {pops.map(({ pop }) => (
              <option key={pop}>{pop}</option>
            ))}
          </select>
          <Segments label="Period" options={PERIODS} value={since} onChange={setSince} />
        </div>
      </PageHeader>
      <Loaded resource={traffic} what="the traffic">
        {(traffic) => (
          <>
            <Coverage traffic={traffic} />
            {traffic.pops.length === 0 ? (
              <Card title="Totals">
                <Empty title="No traffic was counted in this period">
                  Only nodes that run uptier's cache module count their traffic.
                </Empty>
              </Card>
            ) : (
              <>
                <Totals total={traffic.total} />
                <TrafficCharts traffic={traffic} />
                <TrafficTables traffic={traffic} />
              </>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
