import type { Figures, Traffic } from "../api/traffic";
import { count } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Stat, Stats } from "../ui/parts";
import { bytes, compact, latency, share } from "./units";

/** Says how much of the fleet the figures cover, and warns if that is not all of it. */
export function Coverage({ traffic: { coverage, synthetic } }: { traffic: Traffic }) {
  if (synthetic) {
    return (
      <Notice tone="info" title="Synthetic traffic">
        The demo made these figures up when it started. Nothing here was measured.
      </Notice>
    );
  }
  const { nodes_enrolled, nodes_reported, nodes_reporting, steps_not_kept } = coverage;
  const nodes = `${nodes_reported} of ${count(nodes_enrolled, "node")} reported in this period`;
  return (
    <>
      {nodes_reporting < nodes_enrolled ? (
        <Notice tone="warn" title={nodes}>
          {nodes_reporting} did in the last minute. The figures leave out whatever a node has not
          reported.
        </Notice>
      ) : (
        <p class="muted">{nodes}.</p>
      )}
      {steps_not_kept > 0 && (
        <Notice tone="warn" title={`Traffic may be missing from ${count(steps_not_kept, "step")}`}>
          Only so many zones and hostnames are kept apart. A longer period has room for more.
        </Notice>
      )}
    </>
  );
}

export function Totals({ total }: { total: Figures }) {
  const skipped = Object.entries(total.skipped).sort(([, a], [, b]) => b - a);
  const miss = total.miss_latency;
  return (
    <>
      <Stats>
        <Stat label="Requests" detail={`${bytes(total.client_bytes)} to clients`}>
          {compact(total.requests)}
        </Stat>
        <Stat label="Edge hits" detail="Of requests">
          {share(total.edge_hit_ratio)}
        </Stat>
        <Stat label="Upper-tier hits" detail="Of edge misses">
          {share(total.tier_hit_ratio)}
        </Stat>
        <Stat label="Origin offload" detail={`${compact(total.origin_fetches)} origin fetches`}>
          {share(total.origin_offload)}
        </Stat>
        <Stat label="Mean miss" detail={miss && `90% within ${latency(miss.p90_ms)}`}>
          {latency(miss?.mean_ms)}
        </Stat>
        <Stat
          label="Errors"
          detail={`${compact(total.failed_fetches)} failed fetches, ${compact(total.fallbacks)} fallbacks`}
        >
          {compact(total.errors)}
        </Stat>
      </Stats>
      {skipped.length > 0 && (
        <p class="muted">
          Skipped the upper tiers:{" "}
          {skipped.map(([reason, n]) => `${reason.replace(/_/g, " ")} ${compact(n)}`).join(", ")}.
        </p>
      )}
      {total.unknown_outcomes > 0 && (
        <p class="muted">
          Peers with no module answered {count(total.unknown_outcomes, "request")}. Their hits and
          origin fetches are not counted, so the offload may be overstated.
        </p>
      )}
    </>
  );
}
